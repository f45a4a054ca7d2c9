import pytest

from referee.engines import arrays, intervals


@pytest.mark.parametrize(
    ("text", "seconds", "written"),
    [
        ("90 minutes", 5400, "01:30:00"),
        ("1 day 02:00:00.5", 93_600.5, "1 day 02:00:00.5"),
        ("1 mon -00:30", 2_590_200, "29 days 23:30:00"),
        ("-2 Days", -172_800, "-2 days"),
        ("00:00:00", 0, "00:00:00"),
    ],
)
def test_an_interval_is_read_and_written_as_postgresql_does(text, seconds, written):
    assert intervals.length_of(text) == seconds * 10**6
    assert intervals.written(intervals.length_of(text)) == written


@pytest.mark.parametrize("text", ["", "3", "3 apples", "infinity", 3, None])
def test_anything_else_has_no_length(text):
    assert intervals.length_of(text) is None


def test_an_arrays_items_are_read_and_written():
    assert arrays.items_in('{ red ,"sky, blue",7}') == ["red", "sky, blue", "7"]
    assert arrays.written(["red", "sky, blue", 'a"b']) == r'{red,"sky, blue","a\"b"}'
    assert [arrays.items_in(text) for text in ("{}", "{{1},{2}}", '{"a": 1}')] == [[], [], []]


def test_arrays_around_a_number_are_so_long_or_have_their_own_items_after_that_place():
    found = arrays.around(2, ["{red}"])
    assert list(found) == ["{red,red1}", "{red,red1,red2}", "{red1,red2,red}"]


def test_arrays_around_an_item_hold_it_in_each_place_or_lack_it():
    found = arrays.around("red", ["{blue}", "{green}"])
    assert list(found) == ["{blue,green,red}", "{red,blue}", "{red}", "{blue}"]
