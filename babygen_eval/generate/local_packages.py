"""The packages that a local model needs. Their libraries would miss them only after a download of 50 GB."""

from babygen_eval.tasks.errors import import_extra


def require_packages(model: str, quantize: str | None = None, *, has_gguf: bool = False) -> None:
    """`model` is a pipeline's class or, while that is unknown, a Hub id."""
    import_extra("torch", "diffusers")
    import_extra("accelerate", "diffusers")
    import_extra("safetensors", "diffusers")
    if "qwen" in model.lower():
        import_extra("torchvision", "diffusers")
    if model.lower().startswith("wan"):
        import_extra("ftfy", "diffusers")
    if has_gguf:
        import_extra("gguf", "diffusers")
    if quantize == "nf4":
        import_extra("bitsandbytes", "quantize")
    elif quantize:
        import_extra("torchao", "quantize")
    for library in (import_extra("transformers", "diffusers"), import_extra("diffusers", "diffusers")):
        library.logging.set_verbosity_error()  # What matters among their warnings is checked, and is an error here.
        library.logging.disable_progress_bar()
    import_extra("peft", "diffusers")
