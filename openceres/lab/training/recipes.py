"""How each network of the prior is fitted."""

from openceres.lab.training.fitting import Recipe

KEEP = Recipe(
    networks=3,
    steps=2000,
    dropout=0.1,
    decay=3e-4,
    rising="""is_lead on_lead_route block_like_lead tag_like_lead in_lead_block route_leads route_variety kind_variety
        after_figure gap_none""",
    falling="""levels_past_lead barriers zone_inner share constancy stock_share in_label_frame dead_link button small
        hidden action elsewhere furniture absence points_on enumerator controls_passed line_stock colon_in_frame""",
)
JOIN = Recipe(
    networks=3,
    steps=1200,
    dropout=0.1,
    decay=3e-4,
    rising="gap_none gap_bracket same_link lower_case in_item same_line preformatted lines_longest comma_before",
    falling="new_item new_row gap_bar gap_word both_links",
)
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
    near_subject heading_is_subject heading_attribute colons_near role_facts place_labels side_column"""
_AGAINST_A_FACT = """label_long label_digit label_sentence label_comma label_furniture label_button label_link
    label_part_of_frame label_described label_hidden label_spoken label_on_page label_names_topic label_h1 slot_repeats
    slot_repeated slot_constant values_fixed_count value_is_other_topic value_colon value_has_label value_heading
    value_described value_hidden value_action value_calls value_dead_link value_link_peer value_is_topic value_change
    value_names_topic value_places value_share value_absence value_attribute climb dressed_alike skipped skipped_varying
    region_inner first_is_inner left_varying images_each has_controls controls_between line_goes_on before_colon
    before_on_line after_like_value columns header_row position before_subject steps_to_subject in_subject
    headings_passed heading_link heading_furniture role_chrome role_others role_voices role_action"""
SLOT = Recipe(steps=2000, dropout=0.2, decay=1.5e-3, true_weight=3, rising=_FOR_A_FACT, falling=_AGAINST_A_FACT)
TIED_SLOT = Recipe(
    steps=2000,
    dropout=0.2,
    decay=1.5e-3,
    true_weight=3,
    rising=f"{_FOR_A_FACT} own place_support namesakes_support peers_support peers_best neighbours_best",
    falling=f"{_AGAINST_A_FACT} place_doubt peers_doubt rivals_ahead inner_best inner_ahead outer_ahead",
)
