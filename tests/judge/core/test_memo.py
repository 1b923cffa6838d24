from judge.core.memo import Cache, remembered


def test_a_full_cache_forgets_what_was_unused_the_longest():
    cache = Cache(100)
    for key in "abcd":
        cache.put(key, key.upper(), 25)
    cache.get("a")
    cache.put("e", "E", 25)

    assert [cache.get(key) for key in "abcde"] == ["A", None, "C", "D", "E"]


def test_a_text_is_read_once_unless_it_is_too_long_to_keep():
    read = []

    @remembered(growth=1)
    def length(text):
        read.append(len(text))
        return len(text)

    long = "x" * 3_000_000

    assert [length(text) for text in ("abc", "abc", long, long)] == [3, 3, 3_000_000, 3_000_000]
    assert read == [3, 3_000_000, 3_000_000]
