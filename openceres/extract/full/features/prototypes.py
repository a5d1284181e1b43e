"""How far a rule is a typical case of a fact, or of furniture.

These are products of other features. A network kept small enough to transfer between sites does not find them itself.
"""

from collections.abc import Mapping


def prototype_features(row: Mapping[str, float]) -> dict[str, float]:
    own = (1 - row["in_card"]) * (1 - row["action_link"]) * (1 - row["has_input"]) * (1 - row["in_chrome"])
    flagged = max(row["label_talks"], row["label_points_away"], row["heading_points_away"], row["value_calls"])
    own *= 1 - 0.7 * flagged
    recurs = min(1.0, 2 * row["slot_label_share"]) if row["site_pages"] > 1 else 0.7
    marked = max(row["colon"], row["label_term"], row["kind_row"], row["kind_column"])
    titled = max(min(row["label_heading"], 1), row["label_class"], row["label_styled"], row["colon"], row["label_term"])
    varies, slot_varies = min(1.0, 3 * row["variation"]), min(1.0, 3 * row["slot_variation"])
    headed = own * recurs * titled * row["kind_block"] * varies * (1 - row["label_link"]) * (1 - row["in_others"])
    others = min(1.0, 2 * row["value_is_topic"])
    names = headed * row["value_link"] * (1 - max(row["value_headline"], others, row["links_echo_subject"]))
    return {
        "marked_pair": own * recurs * marked * slot_varies * (1 - row["row_more_values"]) * (1 - row["label_in_value"]),
        "like_pairs": own * recurs * slot_varies * min(1.0, row["slot_labels"]) * (1 - row["label_link"]),
        "captioned_figure": own * row["kind_figure"] * (1 - row["label_in_value"]) * (1 - row["in_others"]),
        "headed_text": headed * (1 - row["value_link"]),
        "headed_plain_list": headed * (1 - row["value_link"] ** 4) * row["value_listed"],
        "headed_names": names * min(1.0, row["count_varies"]),
        "headed_links": names * (1 - row["overlap"]),
        "headed_unflagged": names * row["cue_words"] * (1 - flagged),
        "headed_roster": names * row["value_in_record"],
        "headed_sites": names * row["value_external"],
        "headed_others": others * row["kind_block"] * (1 - row["colon"]) * (1 - row["label_term"]),
        "mid_sentence": row["label_lower"] * (1 - row["label_starts_line"]) * row["kind_inline"],
        "boilerplate": row["constant"] * row["slot_constant"],
        "many_cards": row["in_card"] * min(row["per_page"], 2.0),
    }
