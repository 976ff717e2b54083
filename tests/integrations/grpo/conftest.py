import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import PreTrainedTokenizerFast, Qwen2Config, Qwen2ForCausalLM
from trl.chat_template_utils import qwen3_chat_template

from thinkingbox.integrations.rl.rollout import tools_of


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The folder of a tiny model with random weights, and Qwen3's chat template."""
    folder, words = tmp_path_factory.mktemp("model"), ByteLevelBPETokenizer()
    texts = [tool.model_dump_json() for tool in tools_of("retail", "guided")] * 2
    words.train_from_iterator(texts, vocab_size=2000, special_tokens=["<|pad|>", "<|im_start|>", "<|im_end|>"])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words._tokenizer,
        pad_token="<|pad|>",
        eos_token="<|im_end|>",
        chat_template=qwen3_chat_template,
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    Qwen2ForCausalLM(Qwen2Config(**sizes, num_attention_heads=1, num_key_value_heads=1)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
