"""What the network can say of a leaf."""

from enum import IntEnum


class Role(IntEnum):
    """A `VALUE` has a label and a `BARE` one has none. Both are about the page's topic, as a `CELL`'s record is."""

    BOILERPLATE = 0
    LABEL = 1
    VALUE = 2
    BARE = 3
    CELL = 4
    ITEM = 5
    SUBJECT = 6
    HEADING = 7


IN_ROWS = (Role.CELL, Role.ITEM)
VALUES = (Role.VALUE, Role.BARE, *IN_ROWS)
MARKED = tuple(role for role in Role if role != Role.BOILERPLATE)

# The rows of a listing are its items, and it has no topic. Cards on a topic's page are about other things. So a leaf
# may look the same on both sorts of page, and the verdict on the page moves it to its role.
ON_A_LISTING = {Role.CELL: Role.ITEM, Role.BARE: Role.BOILERPLATE, Role.SUBJECT: Role.BOILERPLATE}
ON_A_TOPIC = {Role.ITEM: Role.BOILERPLATE}

# What a bare value or an item's value is. But for the last two, these are relations.
KINDS = (
    *("price", "listPrice", "availability", "description", "ratingValue", "ratingCount", "address", "telephone"),
    *("author", "brand", "category", "image", "sku", "memberPrice", "netPrice", "unitPrice", "installment"),
    *("name", "datePublished", "dateModified", "date", "other"),
)
