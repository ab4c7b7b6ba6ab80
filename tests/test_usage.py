"""Every command answers an ordinary mistake with one line, without torch, and leaves nothing behind."""

import json

import pytest
from processes import run_python

PASSAGE = "Odo stayed in the house all day, because the rain had flooded the road to the village."
FILES = {
    "text.txt": PASSAGE,
    "rows.jsonl": json.dumps({"passage": PASSAGE, "answer": "Odo", "question": "Who stayed in?", "prediction": "Who?"}),
    "blank.jsonl": json.dumps({"passage": PASSAGE, "answer": "Odo", "question": " "}),
    "mine.yaml": "family: writer",
    "essays/mine.txt": "Mine.",
}
MISTAKES = {
    "quiz absent.txt": "absent.txt does not exist",
    "quiz text.txt --model extractor": "can't write a quiz",
    "quiz text.txt --type essay": "no type 'essay'",
    "quiz text.txt -o absent/quiz.docx": "there is no folder",
    "generate absent.txt": "absent.txt does not exist",
    "generate text.txt --model absent": "no model 'absent'",
    "generate text.txt --model extractor": "can't ask about a passage",
    "generate text.txt --model extractor --answer Odo": "asks no question for an answer",
    "generate rows.jsonl --model checker": "asks no question for an answer",
    "evidence absent.jsonl": "absent.jsonl does not exist",
    "evaluate absent.jsonl": "absent.jsonl does not exist",
    "evaluate rows.jsonl --race absent.tar.gz": "absent.tar.gz does not exist",
    "push essays teacher/essays": "no model or data set",
    "push writer not/a/name": "USER/NAME",
    "dataset --race absent.tar.gz": "absent.tar.gz does not exist",
    "dataset --parser absent": "no parser 'absent'",
    "dataset -o text.txt": "is a file",
    "reproduce gru-gta": "There is no row 'gru-gta'",
    "reproduce --set max_steps": "is not KEY=VALUE",
    "reproduce --set nonsense=1": "no setting nonsense",
    "reproduce --set overwrite=true": "can't change overwrite",
    "reproduce -o essays": "holds something other than runs",
    "reproduce --eqg-race absent.jsonl": "absent.jsonl",
    "reproduce --eqg-race blank.jsonl": "`question` is empty",
    "reproduce --race absent.tar.gz": "absent.tar.gz does not exist",
    "train absent": "no recipe 'absent'",
    "train mine.yaml": "does not set backbone",
    "train compact family=[]": "or a family from",
    "train compact nonsense=1": "no setting nonsense",
    "train compact tag_words=many": "tag_words can't be 'many'",
    "train compact race=absent.tar.gz": "absent.tar.gz does not exist",
    "train compact data=absent.jsonl": "absent.jsonl does not exist",
    "train compact data=blank.jsonl": "Row 1 of blank.jsonl has no question",
    "train compact parser=absent": "no parser 'absent'",
    "train compact start_from=writer": "of the writer family",
    "train compact output_dir=essays": "not from a run",
    "train compact training.push_to_hub=true": "needs training.hub_model_id",
    "train transformer dropout=some": "dropout can't be 'some'",
    "train extractor start_from=absent": "no model 'absent'",
    "train generator-4 extractor=writer": "is not an evidence extractor",
    "train writer one_in=0": "give 1 or more",
    "train writer tasks=[wirte]": "did you mean tasks.write",
    "train checker data=rows.jsonl": "leave out data",
    "train parser": "Set treebank=",
    "train parser treebank=essays": "has no *-train.conllu",
}
TRY_ALL = f"""
import contextlib, io
from race4qg_hf.cli import main
for command in {list(MISTAKES)}:
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        try:
            found[command] = main(command.split()), errors.getvalue()
        except ImportError as error:
            found[command] = None, str(error)
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usage")
    (folder / "essays").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(f"{text}\n")
    found = run_python(TRY_ALL, folder, without=("torch", "transformers"), HF_HUB_OFFLINE="1")
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*")} == {*FILES, "essays"}
    return found


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_is_one_line_without_torch(command, outcomes):
    status, message = outcomes[command]
    assert MISTAKES[command] in message
    assert (status, message.count("\n")) == (1, 1)
