"""Whether the scorer can read a text."""

import re
import unicodedata

from judge.core.language.chinese import HAN
from judge.core.language.lexicon import LOOKING, words_for
from judge.core.language.names import word_set
from judge.core.language.vectors import is_english
from judge.core.language.words import FUNCTION_WORDS
from judge.core.memo import remembered

_FOREIGN = word_set("""el los las del que por para una uno mi mis es está estoy dónde donde quiero pedido favor gracias
    cuál cómo con su le les des du je mon ma mes est où veux vous une pas pour et merci commande moi ce der das und ist
    ich mein meine meinen nicht bitte wo ein eine sie mir für zu il di che mio dov vorrei non sono della o os meu minha
    não onde quero um uma você het een mijn ik niet waar van jag och är min inte saya yang dan ini tidak di apakah
    untuk tolong bir ve bu için nerede lütfen nie jest się moje gdzie proszę tôi của không là cho la de en un""")
_ANY_WORD = re.compile(r"[^\W\d_]{1,40}(?:'[a-z]{1,2})?")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u3040-\u30ff\uac00-\ud7af]")
_KANA = re.compile("[\u3040-\u30ff]")
_LATIN = re.compile("[a-z]")
_PREFIX = re.compile("^(?:off|on|un|re|de)(?=[a-z]{4})")
_SAMPLE = 240
_VERBS = frozenset(words_for(frozenset(("refund", "pay", "buy", "delete", "cancel", "send", "create", "change"))))


def is_readable(text: str) -> bool:
    """Whether the text is English or Chinese, as far as its script and its commonest words tell."""
    return _is_readable(text[:_SAMPLE])


@remembered(growth=1)
def _is_readable(text: str) -> bool:
    # With its accents stored apart, a word would not count as one.
    text = unicodedata.normalize("NFC", text)
    sample = text.lower()
    if not sample.isascii():
        foreign = len(_OTHER_SCRIPT.findall(sample))
        if foreign and (len(_KANA.findall(sample)) > 1 or 2 * foreign > len(_LATIN.findall(sample))):
            return False
        if HAN.search(sample):
            return True
    found = _ANY_WORD.findall(" ".join(_ordinary(text.split())).lower())
    english = sum((word in FUNCTION_WORDS and len(word) > 2) or word in LOOKING or word in _VERBS for word in found)
    if sum(word in _FOREIGN or not word.isascii() for word in found) > english:
        return False
    if english:
        return True
    if len(found) < 2:
        # German nouns look like names, so here they count.
        every = _ANY_WORD.findall(sample)
        return len(every) < 2 or any(
            len(word) > 1 and (is_english(word) or is_english(_PREFIX.sub("", word))) for word in every[:2]
        )
    return 2 * sum(map(is_english, found)) >= len(found)


def _ordinary(chunks: list[str]) -> list[str]:
    """Without names and identifiers, which look the same in every language."""
    return [
        chunk
        for index, chunk in enumerate(chunks)
        if not (index and chunk.istitle()) and chunk.strip(".,;:!?¿¡()\"'").replace("'", "").replace("’", "").isalpha()
    ]
