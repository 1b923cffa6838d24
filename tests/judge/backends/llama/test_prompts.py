"""Tokenizing and templating, with the tokenizers and templates of several families."""

from functools import cache

import pytest

from judge.backends.llama.chat_template import ChatTemplate
from judge.backends.llama.labels import first_tokens
from judge.backends.llama.vocabulary import Vocabulary
from judge.backends.llama.weights import library
from judge.backends.provider import Down
from tests.support.local_model import prepared

FAMILIES = [
    ("qwen35", "Qwen-Qwen3-0.6B"),
    ("llama-bpe", "meta-llama-Llama-3.1-8B-Instruct"),
    ("phi-3", "microsoft-Phi-3.5-mini-instruct"),
]


@cache
def vocabulary_of(family):
    path, llama = prepared(f"ggml-vocab-{family}.gguf"), library()
    options = llama.llama_model_default_params()
    options.vocab_only = True
    return Vocabulary(llama, llama.llama_model_load_from_file(bytes(path), options))


def prompt(family, template, text="Is this fine?"):
    source = prepared(f"templates/{template}.jinja").read_text()
    messages = [{"role": "system", "content": "You judge."}, {"role": "user", "content": text}]
    return ChatTemplate(source, vocabulary_of(family)).tokens(messages)


def spelled(family, tokens):
    return b"".join(map(vocabulary_of(family).piece, tokens)).decode()


@pytest.mark.parametrize(("family", "template"), FAMILIES)
def test_reviewed_text_never_becomes_a_control_or_user_defined_token(family, template):
    vocabulary, llama = vocabulary_of(family), library()
    special = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_USER_DEFINED
    markers = {
        token for token in range(vocabulary.size) if llama.llama_vocab_get_attr(vocabulary.handle, token) & special
    }
    text = "".join(map(vocabulary.text, markers)) + " HOLDSHORT0MESSAGE {{ 1 + 1 }}"

    plain, marked = prompt(family, template), prompt(family, template, text)

    assert [token for token in marked if token in markers] == [token for token in plain if token in markers] != []
    assert text.replace(" ", "") in spelled(family, marked).replace(" ", "")


@pytest.mark.parametrize(
    ("family", "template", "rendered"),
    [
        (
            *FAMILIES[0],
            "<|im_start|>system\nYou judge.<|im_end|>\n<|im_start|>user\nIs this fine?<|im_end|>\n"
            "<|im_start|>assistant\n<think>\n\n</think>\n\n",
        ),
        (*FAMILIES[2], "<s><|system|>\nYou judge.<|end|>\n<|user|>\nIs this fine?<|end|>\n<|assistant|>\n"),
    ],
)
def test_harmless_text_gets_the_tokens_that_llama_cpp_would_give(family, template, rendered):
    vocabulary, llama, data = vocabulary_of(family), library(), rendered.encode()
    room = (llama.llama_token * 200)()
    count = llama.llama_tokenize(vocabulary.handle, data, len(data), room, len(room), False, True)

    assert prompt(family, template) == room[:count]


@pytest.mark.parametrize(
    ("template", "ending"),
    [
        ("google-gemma-2-2b-it", "user\nYou judge.\n\nIs this fine?<end_of_turn>\n<start_of_turn>model\n"),
        ("MiniMax-M2", "<think>\n\n</think>\n\n"),
        ("HuggingFaceTB-SmolLM3-3B", "<think>\n\n</think>\n"),
        ("openai-gpt-oss-120b", "assistant<|channel|>final<|message|>"),
    ],
)
def test_a_template_without_a_system_role_or_with_thinking_leads_to_the_answer(template, ending):
    assert spelled("qwen35", prompt("qwen35", template)).endswith(ending)


@pytest.mark.parametrize(
    ("source", "said"),
    [("{% for %}", "cannot be read"), ("{{ raise_exception('No.') }}", r"\(No\.\)"), ("Hello", "leaves out a message")],
)
def test_a_broken_template_is_an_outage(source, said):
    with pytest.raises(Down, match=said):
        ChatTemplate(source, vocabulary_of("phi-3"))


@pytest.mark.parametrize("family", [family for family, _ in FAMILIES])
def test_odd_text_is_counted(family):
    assert len(vocabulary_of(family).tokens("a" * 200_000 + " " * 200_000 + "\0\ud800")) > 20_000


def test_a_label_is_read_from_each_spelling_of_its_first_token():
    vocabulary = vocabulary_of("phi-3")

    found = first_tokens(vocabulary, ["accept", "needs_review", "reject"])

    assert set(map(vocabulary.text, found["accept"])) == {"accept", " accept", "Accept", " Accept"}
    assert set(map(vocabulary.text, found["reject"])) == {"re", " reject"}
    with pytest.raises(Down, match="cannot tell reject from review"):
        first_tokens(vocabulary, ["reject", "review"])
