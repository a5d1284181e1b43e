"""What the network can say of a leaf."""

from enum import IntEnum


class Role(IntEnum):
    """A `VALUE` has a label and a `BARE` one has none. A `CELL` is in a topic's record or in a listing's item."""

    BOILERPLATE = 0
    LABEL = 1
    VALUE = 2
    BARE = 3
    CELL = 4
    SUBJECT = 5
    HEADING = 6


VALUES = (Role.VALUE, Role.BARE, Role.CELL)
MARKED = tuple(role for role in Role if role != Role.BOILERPLATE)
# A listing has no topic, so the verdict on the page makes boilerplate of what looks like these.
OF_A_TOPIC = (Role.BARE, Role.SUBJECT)

# What a bare value or an item's value is. But for the last two, these are relations.
KINDS = (
    *("price", "listPrice", "availability", "description", "ratingValue", "ratingCount", "address", "telephone"),
    *("author", "brand", "category", "image", "sku", "memberPrice", "netPrice", "unitPrice", "installment"),
    *("name", "datePublished", "dateModified", "date", "other"),
)
