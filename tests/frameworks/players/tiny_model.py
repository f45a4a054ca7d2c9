"""A chat model with random weights, to stand in for one that would be downloaded."""

from transformers import GPT2Config, GPT2LMHeadModel

from tests.frameworks.players.characters import tokenizer


def save(folder):
    words = tokenizer()
    words.chat_template = "{% for message in messages %}{{ message.content[-40:] }}{% endfor %}"
    size = {"n_layer": 1, "n_head": 1, "n_embd": 8, "bos_token_id": 1, "eos_token_id": 1}
    GPT2LMHeadModel(GPT2Config(vocab_size=len(words), **size)).save_pretrained(folder)
    words.save_pretrained(folder)
