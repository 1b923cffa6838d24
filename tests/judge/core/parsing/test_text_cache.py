from judge.core.parsing.text_cache import cached_by_text


def test_long_texts_are_soon_forgotten_and_push_out_no_short_one():
    computed = []
    cached = cached_by_text(computed.append)
    long = [str(number) * 5000 for number in range(20)]

    for text in ("short", *long, "short", long[-1], long[0]):
        cached(text)

    assert computed == ["short", *long, long[0]]
