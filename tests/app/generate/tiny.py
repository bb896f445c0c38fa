"""Real diffusers pipelines with a few thousand random weights, built from configs."""

import string

import diffusers
import peft
import tokenizers
import torch
import transformers
from safetensors.torch import save_file

_SPECIAL = ["<pad>", "</s>", "<unk>"]
_WORDS = [*_SPECIAL, "circle", "maze", "number", *string.ascii_lowercase]
_CHAT = "{% for turn in messages %}{{ turn.role }} : {{ turn.content }} ; {% endfor %}"


def _tokenizer(limit):
    """One token for each word or sign, about as many as a real one gives."""
    model = tokenizers.Tokenizer(tokenizers.models.WordLevel({w: i for i, w in enumerate(_WORDS)}, unk_token="<unk>"))
    model.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=model, pad_token="<pad>", eos_token="</s>", model_max_length=limit, chat_template=_CHAT
    )


def _clip():
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    ids = {"bos_token_id": 2, "eos_token_id": 1, "pad_token_id": 0}
    return transformers.CLIPTextModel(transformers.CLIPTextConfig(vocab_size=len(_WORDS), **sizes, **ids))


def _t5_sizes():
    return {"vocab_size": len(_WORDS), "d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}


def _vae(kind=diffusers.AutoencoderKL, **more):
    blocks = {"down_block_types": ["DownEncoderBlock2D"] * 3, "up_block_types": ["UpDecoderBlock2D"] * 3}
    return kind(block_out_channels=(4, 4, 4), norm_num_groups=2, layers_per_block=1, **blocks, **more)


def pix2pix(seed=0):
    torch.manual_seed(seed)
    unet = diffusers.UNet2DConditionModel(
        sample_size=8,
        in_channels=8,
        block_out_channels=(8, 16),
        layers_per_block=1,
        norm_num_groups=4,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        cross_attention_dim=8,
        attention_head_dim=2,
    )
    return diffusers.StableDiffusionInstructPix2PixPipeline(
        vae=_vae(),
        text_encoder=_clip(),
        tokenizer=_tokenizer(77),
        unet=unet,
        scheduler=diffusers.EulerAncestralDiscreteScheduler(),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


def _flux_sizes():
    return {
        "in_channels": 4,
        "num_layers": 1,
        "num_single_layers": 1,
        "attention_head_dim": 16,
        "num_attention_heads": 1,
    }


def kontext():
    torch.manual_seed(0)
    return diffusers.FluxKontextPipeline(
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        vae=_vae(latent_channels=1, shift_factor=0.0),
        text_encoder=_clip(),
        tokenizer=_tokenizer(77),
        text_encoder_2=transformers.T5EncoderModel(transformers.T5Config(**_t5_sizes())),
        tokenizer_2=_tokenizer(512),
        transformer=diffusers.FluxTransformer2DModel(
            **_flux_sizes(), joint_attention_dim=8, pooled_projection_dim=8, axes_dims_rope=(4, 4, 8)
        ),
    )


def klein(**more):
    torch.manual_seed(0)
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 4}
    text = transformers.Qwen3Config(
        vocab_size=len(_WORDS), hidden_size=8, intermediate_size=8, num_hidden_layers=1, **heads
    )
    return diffusers.Flux2KleinPipeline(
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        vae=_vae(diffusers.AutoencoderKLFlux2, latent_channels=1),
        text_encoder=transformers.Qwen3ForCausalLM(text),
        tokenizer=_tokenizer(512),
        transformer=diffusers.Flux2Transformer2DModel(
            **_flux_sizes(), joint_attention_dim=8, axes_dims_rope=(4, 4, 4, 4), guidance_embeds=False
        ),
        **more,
    )


def klein_distilled():
    return klein(is_distilled=True)


def wan_transformer(channels=36):
    return diffusers.WanTransformer3DModel(
        num_attention_heads=1, attention_head_dim=12, in_channels=channels, text_dim=8, ffn_dim=8, num_layers=1
    )


def wan(kind=diffusers.WanImageToVideoPipeline, channels=36, experts=1, **more):
    torch.manual_seed(0)
    return kind(
        tokenizer=_tokenizer(512),
        text_encoder=transformers.UMT5EncoderModel(transformers.UMT5Config(**_t5_sizes())),
        vae=diffusers.AutoencoderKLWan(base_dim=3, z_dim=16, dim_mult=[1, 1, 1, 1], num_res_blocks=1),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(shift_terminal=0.5),  # So that the last step shows.
        transformer=wan_transformer(channels),
        transformer_2=wan_transformer(channels) if experts == 2 else None,
        **more,
    )


def wan_experts():
    """Wan 2.2 A14B. Of two steps, each expert takes one."""
    return wan(experts=2, boundary_ratio=0.9)


def wan_ti2v():
    """As published, its index names the text-to-video pipeline."""
    return wan(diffusers.WanPipeline, channels=16, expand_timesteps=True)


def wan_t2v():
    return wan(diffusers.WanPipeline, channels=16)


def qwen_transformer():
    """32 wide, which is one block of GGUF's quantisation."""
    sizes = {"num_layers": 1, "attention_head_dim": 16, "num_attention_heads": 2, "axes_dims_rope": (8, 4, 4)}
    return diffusers.QwenImageTransformer2DModel(in_channels=16, out_channels=4, joint_attention_dim=16, **sizes)


def qwen(kind=diffusers.QwenImageEditPipeline):
    torch.manual_seed(0)
    marks = ["<|image_pad|>", "<|video_pad|>", "<|vision_start|>", "<|vision_end|>"]
    tokenizer = _tokenizer(1024)
    tokenizer.add_tokens(marks, special_tokens=True)
    names = ["image_token_id", "video_token_id", "vision_start_token_id", "vision_end_token_id"]
    sizes = {"hidden_size": 16, "intermediate_size": 16}
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    text = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2, "rope_parameters": rope}
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 2, "eos_token_id": 1}
    config = transformers.Qwen2_5_VLConfig(
        text_config={**sizes, **text, **ids, "initializer_range": 0.5},  # Large enough for positions to show.
        vision_config={**sizes, "depth": 1, "num_heads": 2, "out_hidden_size": 16, "fullatt_block_indexes": [0]},
        **dict(zip(names, tokenizer.convert_tokens_to_ids(marks), strict=True)),
    )
    latents = {"z_dim": 4, "latents_mean": [0.0] * 4, "latents_std": [1.0] * 4}
    return kind(
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        vae=diffusers.AutoencoderKLQwenImage(base_dim=4, dim_mult=[1, 1, 1, 1], num_res_blocks=1, **latents),
        text_encoder=transformers.Qwen2_5_VLForConditionalGeneration(config),
        tokenizer=tokenizer,
        processor=transformers.Qwen2VLProcessor(
            image_processor=transformers.Qwen2VLImageProcessor(size={"shortest_edge": 84**2, "longest_edge": 140**2}),
            tokenizer=tokenizer,
            video_processor=transformers.Qwen2VLVideoProcessor(),
        ),
        transformer=qwen_transformer(),
    )


def qwen_plus():
    return qwen(diffusers.QwenImageEditPlusPipeline)


def save_pix2pix_adapter(path, seed, prefix="unet"):
    unet = pix2pix().unet
    torch.manual_seed(seed)
    unet.add_adapter(peft.LoraConfig(r=2, lora_alpha=2, target_modules=["to_v", "to_out.0"], init_lora_weights=False))
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({f"{prefix}.{name}": 3 * value for name, value in peft.get_peft_model_state_dict(unet).items()}, path)
