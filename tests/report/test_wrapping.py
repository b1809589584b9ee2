"""Long lines break at words, and never inside a command."""

from memory_guardian.render.wrapping import wrapped


def test_a_line_breaks_between_words_and_keeps_its_indent():
    assert wrapped("  one two three four", 12) == "  one two\n    three\n    four"


def test_a_command_stays_whole():
    command = "guardian recover --lost --since HEAD memory/a-long-name.md"
    assert wrapped(f"Bring it back: {command}", 30) == f"Bring it back:\n  {command}"
    assert wrapped(f"  {command}", 30) == f"  {command}"


def test_colour_codes_take_no_room():
    line = "\x1b[1mone two\x1b[0m three"
    assert wrapped(line, 13) == line
