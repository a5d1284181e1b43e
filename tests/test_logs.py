import logging

from openceres.store.runs import log


def test_a_programs_own_handlers_get_no_control_characters(caplog):
    with caplog.at_level(logging.WARNING):
        log.warning("Could not read %s", "\x1b]0;title\x07 at 100%")
    assert caplog.messages == ["Could not read \\x1b]0;title\\x07 at 100%"]
