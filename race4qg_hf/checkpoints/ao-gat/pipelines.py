"""What the package's pipelines share: rows in, batched from the raw text on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import torch
from transformers import Pipeline

from .remote_code import PrivateByDefault

Row = Mapping[str, Any]


class RowPipeline(PrivateByDefault, Pipeline):
    """Takes one row, or a list, data set or iterator of rows, and gives a list of results for each.

    `preprocess`, `_forward` and `postprocess` each handle a whole batch: parsing gains as much from batching as the
    model does, and the stock loop would parse row by row.
    """

    _load_processor = True
    _load_tokenizer = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False
    required_fields: tuple[str, ...] = ()
    default_batch_size = 32

    def __call__(self, inputs: Row | Iterable[Row], batch_size: int | None = None, **options: Any) -> Any:
        given = self._sanitize_parameters(**options)
        defaults = (self._preprocess_params, self._forward_params, self._postprocess_params)
        parameters = [default | extra for default, extra in zip(defaults, given, strict=True)]
        batch_size = batch_size or self._batch_size or self.default_batch_size
        if isinstance(inputs, Mapping | str):
            return next(self._stream([inputs], batch_size, parameters))
        results = self._stream(inputs, batch_size, parameters)
        return results if isinstance(inputs, Iterator) else list(results)

    def _stream(self, rows: Iterable[Any], batch_size: int, parameters: Sequence[dict[str, Any]]) -> Iterator[Any]:
        checked = (self._check(row, number) for number, row in enumerate(rows, 1))
        while batch := list(islice(checked, batch_size)):
            with torch.inference_mode():
                outputs = self._forward(self.preprocess(batch, **parameters[0]), **parameters[1])
            yield from self.postprocess(outputs, **parameters[2])

    def _check(self, row: Any, number: int) -> Row:
        for name in self.required_fields:
            if not isinstance(row, Mapping) or not isinstance(row.get(name), str):
                raise ValueError(f"Row {number} has no text under {name!r}; each row needs {self.required_fields}.")
        if not row["passage"].strip():
            raise ValueError(f"Row {number} has an empty passage.")
        return row

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)
