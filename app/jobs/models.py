"""The models on their device. This is the service's only use of torch."""

import re
from dataclasses import dataclass

import torch
from pydantic import BaseModel, TypeAdapter

from eupas.model.analysis.explanation import explain
from eupas.model.analysis.land_use import land_use
from eupas.model.analysis.scenario import simulate
from eupas.model.attacks.push import push
from eupas.model.attacks.report import report
from eupas.model.devices import pick_device
from eupas.model.predictor import Predictor
from eupas.model.schemas.base import Progress
from eupas.model.schemas.explanation import ExplanationRequest
from eupas.model.schemas.land_use import LandUseRequest
from eupas.model.schemas.prediction import PredictRequest
from eupas.model.schemas.robustness import PushRequest, ReportRequest
from eupas.model.settings import Device
from eupas.model.storage.checkpoint import Checkpoint

from ..errors import ServiceError
from .records import Task

_REPORT_REQUEST: TypeAdapter[ReportRequest] = TypeAdapter(ReportRequest)
_NO_MEMORY = re.compile("out of memory|DefaultCPUAllocator|ALLOC_FAILED")
"""Torch has an exception for CUDA's allocator, and none for the CPU's or for cuBLAS's."""


@dataclass(frozen=True)
class _Model:
    checkpoint: Checkpoint
    predictor: Predictor

    def answer(self, task: Task, progress: Progress) -> BaseModel:
        model, text = (self.checkpoint, self.predictor), task.request
        match task.kind:
            case "scenario":
                return simulate(*model, PredictRequest.model_validate_json(text), progress)
            case "explanation":
                return explain(*model, ExplanationRequest.model_validate_json(text), progress)
            case "clusters":
                return land_use(self.checkpoint, LandUseRequest.model_validate_json(text))
            case "attack":
                return report(*model, _REPORT_REQUEST.validate_json(text), progress)
            case "push":
                return push(*model, PushRequest.model_validate_json(text), progress)


class LoadedModels:
    def __init__(self, device: Device) -> None:
        self.device = pick_device(device)
        self._models: dict[str, _Model] = {}

    @property
    def digests(self) -> list[str]:
        return list(self._models)

    @property
    def device_bytes(self) -> int:
        return torch.cuda.memory_allocated(self.device) if self.device.type == "cuda" else 0

    def load(self, checkpoint: Checkpoint) -> None:
        predictor = Predictor.restore(checkpoint, self.device)
        self._models[checkpoint.digest] = _Model(checkpoint, predictor)

    def unload(self, digest: str) -> None:
        del self._models[digest]

    def compute(self, task: Task, progress: Progress) -> bytes:
        try:
            return self._models[task.digest].answer(task, progress).model_dump_json().encode()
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
