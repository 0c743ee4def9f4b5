"""The packages in rules/releases/, and how each is installed and imported."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Package:
    name: str
    modules: tuple[str, ...]  # Its top-level modules.
    digits: int = 2  # How many parts of a version name a series. The last release of each series is imported.
    conda: str = ""  # Its CPU build in conda-forge, which is preferred to a wheel that needs gigabytes of CUDA.
    wheel: str = ""  # The distribution to install, if that is a smaller build of the same release.
    on_torch: bool = False  # It is installed over a PyTorch of about its own age.
    extras: tuple[str, ...] = ()  # What its modules import without requiring it.
    skip: str = ""  # Modules that are listed but not imported: there are too many, or they run programs.
    public: str = ""  # Modules that are public although their names have a leading underscore.
    listed_since: str = ""  # Requirements are read from this date, if that is not the usual four years.
    imported_since: str = ""


MODELS = r"\.models\.(?!(auto|bert|clip|gpt2|llama|mistral|qwen2|t5)\b)"

PACKAGES = (
    Package("huggingface-hub", ("huggingface_hub",), skip=r"\._generated\."),
    Package("numpy", ("numpy",), skip=r"\.(distutils|f2py)\b"),
    Package("scipy", ("scipy",)),
    Package("pandas", ("pandas",)),
    Package("scikit-learn", ("sklearn",), skip=r"\.experimental\."),
    Package("scikit-image", ("skimage",)),
    Package("pillow", ("PIL",)),
    Package("matplotlib", ("matplotlib",), skip=r"\.(backends|sphinxext)\."),
    Package("pyarrow", ("pyarrow",), digits=1, extras=("numpy",)),
    Package("protobuf", ("google.protobuf",)),
    Package("pydantic", ("pydantic",)),
    Package("setuptools", ("setuptools", "pkg_resources"), digits=1, skip=r"\.(extern|command)\."),
    Package("typing-extensions", ("typing_extensions",)),
    Package("packaging", ("packaging",)),
    Package("urllib3", ("urllib3",)),
    Package("werkzeug", ("werkzeug",)),
    Package("onnx", ("onnx",), skip=r"\.(backend|reference)\."),
    Package(
        "jax", ("jax",), digits=3, skip=r"\.experimental\.\w+\.|\.(tools|collect_profile)\b", public=r"^jax\.lib\b"
    ),
    Package(
        "transformers", ("transformers",), on_torch=True, skip=MODELS + r"|\.(cli|commands|kernels)\b|\.utils\.dummy"
    ),
    Package(
        "torch", ("torch",), conda="pytorch", skip=r"\.(ao|testing|onnx|fx|distributed|utils)\.\w+\.|\.benchmark\b"
    ),
    Package("torchvision", ("torchvision",), conda="torchvision", listed_since="2020-01-01"),
    Package("torchaudio", ("torchaudio",), conda="torchaudio", listed_since="2020-01-01", imported_since="2024-07-01"),
    Package(
        "diffusers", ("diffusers",), on_torch=True, skip=r"\.(\w*pipelines|commands|experimental)\.|\.utils\.dummy"
    ),
    Package("accelerate", ("accelerate",), on_torch=True, skip=r"\.(commands|test_utils)\b"),
    Package("datasets", ("datasets",), skip=r"\.(commands|packaged_modules)\."),
    Package("peft", ("peft",), on_torch=True, skip=r"\.tuners\.(?!lora\b|tuners_utils)"),
    Package("timm", ("timm",), on_torch=True),
    Package("pytorch-lightning", ("pytorch_lightning",), on_torch=True, skip=r"\.demos\b"),
    Package("flax", ("flax",)),
    Package("keras", ("keras",), extras=("jax", "jaxlib"), skip=r"\.src\.", imported_since="2023-11-28"),
    Package(
        "tensorflow",
        ("tensorflow",),
        wheel="tensorflow-cpu",
        skip=r"^tensorflow\.",
        public=r"^tensorflow\._api\.v2\.(?!compat|raw_ops)",
    ),
    Package("trl", ("trl",), on_torch=True, skip=r"\.(scripts|commands|cli|experimental|trainer\.\w+_trainer)\b"),
)

# Packages whose imports show which private names matter, besides those above.
IMPORTERS = [
    "bitsandbytes",
    "chex",
    "gradio",
    "imbalanced-learn",
    "langchain-community",
    "librosa",
    "mmengine",
    "numba",
    "optax",
    "optimum",
    "orbax-checkpoint",
    "pyannote-audio",
    "sentence-transformers",
    "speechbrain",
    "tensorflow-probability",
    "torch-geometric",
    "torchao",
    "torchdata",
    "torchmetrics",
    "ultralytics",
    "unsloth",
    "unsloth-zoo",
    "vllm",
    "xformers",
]
