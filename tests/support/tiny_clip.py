"""A CLIP with random weights, in the files of a real one. It tests the loading and judges nothing."""

MOST_TOKENS = 77


def save_tiny_clip(folder):
    """Returns the folder's name, for `clipscore.model`. A token is one byte, and spaces are free."""
    import torch
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel, CLIPTokenizer

    letters = sorted(ByteLevel.alphabet())
    tokens = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = CLIPTokenizer({token: index for index, token in enumerate(tokens)}, merges=[])
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    marks = {f"{mark}_token_id": getattr(tokenizer, f"{mark}_token_id") for mark in ("bos", "eos", "pad")}
    config = CLIPConfig(
        text_config={**shape, **marks, "vocab_size": len(tokens), "max_position_embeddings": MOST_TOKENS},
        vision_config={**shape, "image_size": 224, "patch_size": 32},
        projection_dim=32,
    )
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        model = CLIPModel(config)
        # A direction that both sides share, so that cosines are above 0 and CLIPScore is not always 0.
        model.visual_projection.weight.add_(torch.eye(32), alpha=2)
        model.text_projection.weight.add_(torch.eye(32), alpha=2)
        model.text_model.final_layer_norm.bias.fill_(1)
        model.vision_model.post_layernorm.bias.fill_(1)
    for part in (model, tokenizer, CLIPImageProcessorPil()):
        part.save_pretrained(folder)
    return str(folder)
