"""What a Hugging Face Space runs. The Space names its address and port in Gradio's variables."""

import os

from race4qg_hf.web.app import start

start(host=os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")).block_thread()
