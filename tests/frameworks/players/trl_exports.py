"""One step of SFT or DPO on each exported file in the working folder, with a tiny model."""

import json
from pathlib import Path

from datasets import load_dataset
from transformers import GPT2Config, GPT2LMHeadModel
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from tests.frameworks.players.characters import tokenizer

words = tokenizer()
words.chat_template = (
    "tools:{% for tool in tools or [] %} {{ tool.function.name }}{% endfor %}{{ '\n' }}"
    "{% for message in messages %}{{ message.role }}:{{ message.content[:20] }}"
    "{% for call in message.tool_calls or [] %}"
    "{{ call.function.name }}({{ call.function.arguments.sql_query }})"
    "{% endfor %}[END]{% endfor %}{% if add_generation_prompt %}assistant:{% endif %}"
)
SIZE = {"n_layer": 1, "n_head": 1, "n_embd": 8, "bos_token_id": 1, "eos_token_id": 1}
ONE_STEP = {
    "output_dir": "output",
    "max_steps": 1,
    "logging_steps": 1,
    "save_strategy": "no",
    "use_cpu": True,
    "bf16": False,
    "report_to": "none",
}


def model():
    return GPT2LMHeadModel(GPT2Config(vocab_size=len(words), **SIZE))


def train(path):
    kind = "json" if path.suffix == ".jsonl" else "parquet"
    rows = load_dataset(kind, data_files=str(path), split="train")
    given = {"model": model(), "processing_class": words, "train_dataset": rows}
    if path.stem == "sft":
        trainer = SFTTrainer(**given, args=SFTConfig(**ONE_STEP))
        ids = trainer.train_dataset[0]["input_ids"]
    else:
        trainer = DPOTrainer(**given, ref_model=model(), args=DPOConfig(**ONE_STEP))
        ids = trainer.train_dataset[0]["prompt_ids"] + trainer.train_dataset[0]["chosen_ids"]
    trainer.train()
    grad_norm = trainer.state.log_history[0]["grad_norm"]
    return {"rows": len(trainer.train_dataset), "text": words.decode(ids), "grad_norm": grad_norm}


files = [*Path().glob("sft.*"), *Path().glob("preference.*")]
print(json.dumps({path.name: train(path) for path in files}))
