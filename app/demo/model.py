"""The core's default embedding model, from Hugging Face. Its usual source is often unreachable."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from app.launch.discovery import MODEL_FOLDER, missing_model_files
from app.models.errors import SetupError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"


def fetch_model(home: Path) -> None:
    """Put the model where a core that runs with this HOME looks for it."""
    missing = missing_model_files(home)
    if not missing:
        return
    print(f"Fetching the embedding model {REPOSITORY} (90 MB), once.", file=sys.stderr)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    folder = home / MODEL_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for name in missing:
        remote_name = f"onnx/{name}" if name.endswith(".onnx") else name
        try:
            # A folder of its own, since another process may be fetching the same file.
            with TemporaryDirectory(dir=folder.parent) as downloads:
                fetched = hf_hub_download(REPOSITORY, remote_name, local_dir=downloads)
                Path(fetched).replace(folder / name)
        except Exception as error:
            raise SetupError(
                f"Could not fetch {remote_name} from huggingface.co ({type(error).__name__}). "
                f"Check the connection and run this again, or put that file in {folder} yourself."
            ) from None
