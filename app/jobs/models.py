"""The models on their device. This is the service's only use of torch."""

import re

import torch

from eupas.model.devices import pick_device
from eupas.model.predictor import Predictor
from eupas.model.questions.question import answer
from eupas.model.questions.registry import QUESTIONS
from eupas.model.schemas.base import Message, Progress
from eupas.model.settings import Device
from eupas.model.storage.checkpoint import Checkpoint

from ..errors import ServiceError
from .records import Task

_NO_MEMORY = re.compile("out of memory|DefaultCPUAllocator|ALLOC_FAILED")
"""Torch has an exception for CUDA's allocator, and none for the CPU's or for cuBLAS's."""


class LoadedModels:
    def __init__(self, device: Device) -> None:
        self.device = pick_device(device)
        self._models: dict[str, tuple[Checkpoint, Predictor]] = {}
        for question in QUESTIONS.values():
            question.preload()

    @property
    def digests(self) -> list[str]:
        return list(self._models)

    @property
    def device_bytes(self) -> int:
        return torch.cuda.memory_allocated(self.device) if self.device.type == "cuda" else 0

    def load(self, checkpoint: Checkpoint) -> None:
        predictor = Predictor.restore(checkpoint, self.device)
        if predictor.works_in_parts:
            _ = predictor.clean_pass  # Or the first scenario would wait for it.
        self._models[checkpoint.digest] = checkpoint, predictor

    def unload(self, digest: str) -> None:
        del self._models[digest]

    def compute(self, task: Task, progress: Progress) -> bytes:
        question, model = QUESTIONS[task.question], self._models[task.digest]
        request = question.request.model_validate_json(task.request)
        try:
            found: Message = answer(question, request, *model, progress)
            return found.model_dump_json().encode()
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and not _NO_MEMORY.search(str(error)):
                raise
        # Out here the traceback is gone, and with it the tensors that its frames held.
        torch.cuda.empty_cache()
        raise ServiceError(
            507,
            f"The worker ran out of memory on {self.device}. Ask for fewer tables or tasks, or "
            "give the worker more memory.",
        )
