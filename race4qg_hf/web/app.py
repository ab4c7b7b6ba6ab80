"""The whole page, and how it is served."""

import gradio as gr

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.sources import MAX_BYTES
from race4qg_hf.web.model_tab import add_model_tab
from race4qg_hf.web.parts import static
from race4qg_hf.web.quiz_tab import add_quiz_tab

HEADING = "<h1>race4qg</h1><p>A reading quiz from your own text. Check each question before you hand it out.</p>"
UPLOAD_SECONDS = 600  # for an upload whose visitor left before it was read


def build_page(model: str) -> gr.Blocks:
    with gr.Blocks(title="race4qg", analytics_enabled=False, delete_cache=(UPLOAD_SECONDS, UPLOAD_SECONDS)) as page:
        gr.HTML(HEADING, elem_id="heading")
        with gr.Tab("Make a quiz"):
            add_quiz_tab(model)
        with gr.Tab("Inside AO-GAT"):
            add_model_tab()
    return page


def start(model: str = "writer", host: str = "127.0.0.1", port: int | None = None, share: bool = False) -> gr.Blocks:
    """Serve the page from a background thread. Without a `port`, the first free one from 7860 is taken."""
    page = build_page(model)
    # Gradio's default fonts come from another site.
    theme = gr.themes.Default(
        primary_hue="teal", neutral_hue="stone", font=["system-ui", "sans-serif"], font_mono=["monospace"]
    ).set(
        color_accent="*primary_600",
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
    )
    try:
        # Each is stated, since Gradio otherwise takes it from the environment or turns it on.
        page.launch(
            server_name=host,
            server_port=port,
            share=share,
            max_file_size=MAX_BYTES,
            state_session_capacity=100,  # Gradio keeps what it last sent to each visit, and the page needs none of it
            enable_monitoring=False,
            run_history=False,
            mcp_server=False,
            ssr_mode=False,
            footer_links=[],
            theme=theme,
            css=static("page.css"),
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError as error:
        where = f"{host}, port {port}" if port else host
        raise UserError(f"Can't listen on {where}; choose a free --port, and a --host of this computer.") from error
    return page
