"""How each network of the prior is fitted."""

from dataclasses import replace

from research.training.fitting import Recipe

_CUTTER = Recipe(networks=3, units=16, steps=1200, dropout=0.1, decay=5e-4)
_ASIDE = "in_label_frame dead_link button small hidden action elsewhere furniture says_none points_on enumerator"
_TEMPLATE = "share constancy stock_share line_stock controls_passed"
CUTTERS = {
    "line": replace(
        _CUTTER,
        steps=2000,
        true_weight=1.3,
        rising="""is_lead on_lead_route block_like_lead tag_like_lead in_lead_block route_leads route_variety
            kind_variety line_varies continues_cell label_prose""",
        falling=f"""{_ASIDE} {_TEMPLATE} levels_past_lead barriers headings_passed zone_inner ends_in_colon
            in_wide_table stands_in denies_label""",
    ),
    "phrase": replace(
        _CUTTER,
        true_weight=1.5,
        rising="is_lead on_lead_route route_variety kind_variety after_figure gap_none",
        falling=f"{_ASIDE} share constancy stock_share before_control",
    ),
    "line_joint": replace(
        _CUTTER,
        rising="gap_bracket same_link lower_case in_item preformatted lines_longest comma_before label_prose",
        falling="new_item new_row lines_linked lines_alike",
    ),
    "phrase_joint": replace(
        _CUTTER, rising="gap_none gap_bracket same_link lower_case in_item", falling="gap_bar gap_word both_links"
    ),
}
SUBJECT = Recipe(
    networks=3,
    units=8,
    steps=800,
    rising="""h1 h2 whole_heading whole_block in_title covers_title opens_title title_segment og_title itemprop
        named_class in_address mentions coverage variety""",
    falling="""link obscure listed role_chrome role_others role_action constant variety_short_of_titles crowd sentence
        position varying_before digits""",
)
_FOR_A_FACT = """colon label_header label_cell label_bold label_tag label_opens_line label_classed label_share
    label_site_pages label_attribute label_all_attribute place_recurring slot_pages slot_place_pages slot_varies
    slot_varies_at_all value_declared value_summarised kept_share holder_exact after_like_label after_colon ends_at_peer
    near_subject heading_is_subject heading_attribute colons_near role_facts place_labels side_column
    label_prose lone_data_row grouping_varies
    peers_slot_varies peers_label_attribute peers_holder_exact peers_label_share peers_value_summarised peers_count"""
_AGAINST_A_FACT = """label_long label_digit label_sentence label_comma label_furniture label_button label_link
    label_part_of_frame label_described label_hidden label_spoken label_on_page label_names_topic label_h1 slot_repeats
    slot_repeated slot_constant values_fixed_count value_is_other_topic value_colon value_has_label value_heading
    value_described value_hidden value_action value_calls value_dead_link value_link_peer value_is_topic value_change
    value_names_topic value_places value_share value_absence value_attribute climb dressed_alike skipped skipped_varying
    region_inner first_is_inner left_varying images_each has_controls controls_between line_goes_on before_colon
    before_on_line after_like_value columns header_row position before_subject steps_to_subject in_subject
    headings_passed heading_link heading_furniture role_chrome role_others role_voices role_action
    peers_repeat_together label_earlier slot_untitled_repeats value_in_grid peers_label_furniture
    peers_slot_repeated peers_slot_constant"""
SLOT = Recipe(
    networks=6,
    units=16,
    steps=2000,
    dropout=0.1,
    decay=6e-4,
    true_weight=3,
    rising=_FOR_A_FACT,
    falling=_AGAINST_A_FACT,
)
TIED_SLOT = Recipe(
    networks=5,
    units=16,
    steps=2000,
    dropout=0.15,
    decay=1e-3,
    true_weight=3,
    rising=f"""{_FOR_A_FACT} own place_support namesakes_support peers_support peers_best
        neighbours_best""",
    falling=f"{_AGAINST_A_FACT} place_doubt peers_doubt rivals_ahead inner_best inner_ahead outer_ahead",
)
