"""What the network can say of a leaf."""

from enum import IntEnum


class Role(IntEnum):
    """A `VALUE` has a label and a `BARE` one has none. Both are about the page's topic, as a `CELL`'s record is."""

    BOILERPLATE = 0
    LABEL = 1
    VALUE = 2
    BARE = 3
    CELL = 4
    ITEM_NAME = 5
    ITEM_VALUE = 6
    SUBJECT = 7
    HEADING = 8


IN_ROWS = (Role.CELL, Role.ITEM_NAME, Role.ITEM_VALUE)
VALUES = (Role.VALUE, Role.BARE, *IN_ROWS)
# The leaves of one text or one row have roles of one family.
FAMILIES = (*((role,) for role in Role if role not in (Role.BOILERPLATE, *IN_ROWS[1:])), IN_ROWS[1:])

# What a bare value or an item's value is. But for the last two, these are relations.
KINDS = (
    *("price", "listPrice", "availability", "description", "ratingValue", "ratingCount", "address", "telephone"),
    *("author", "brand", "category", "image", "sku", "memberPrice", "netPrice", "unitPrice", "installment"),
    *("datePublished", "dateModified", "date", "other"),
)
