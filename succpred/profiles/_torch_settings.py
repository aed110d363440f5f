"""Choosing a language model's device, and isolating it from the caller's torch settings."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from succpred.runtime import import_extra


def check_device(device: str | None) -> None:
    """Refuse a torch device that this machine does not have."""
    if device is not None and (fault := _device_error(device)):
        raise ValueError(
            f"device={device!r} cannot be used here ({fault}). Set device=None to use a GPU if "
            "there is one, and the CPU otherwise."
        )


def usable_device(device: str | None) -> Any:
    """Return `device` or, if this machine lacks it (as with a stored model), the best one here."""
    if device is not None and not _device_error(device):
        return device
    torch = import_extra("torch", "esm")
    return torch.accelerator.current_accelerator(check_available=True) or "cpu"


def _device_error(device: str) -> str:
    torch = import_extra("torch", "esm")
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:  # it varies by backend
        return str(error).partition("\n")[0][:100] or type(error).__name__
    return ""


class _SharedSettings:
    """Holds torch's process-wide precision settings at float32 while any thread runs a model."""

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        torch = import_extra("torch", "esm")
        with self._lock:
            self._users += 1
            if self._users > 1:
                return
            self._undo.callback(torch.set_default_dtype, torch.get_default_dtype())
            torch.set_default_dtype(torch.float32)
            for matmul in (torch.backends.cuda.matmul, torch.backends.mkldnn.matmul):
                if matmul.fp32_precision not in ("none", "ieee"):  # TF32 or bfloat16
                    self._undo.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
                    matmul.fp32_precision = "ieee"

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


_shared_settings = _SharedSettings()


@contextmanager
def default_settings(device_type: str = "cpu") -> Iterator[None]:
    """Suspend the caller's autocast, default device, default dtype and reduced precision."""
    torch = import_extra("torch", "esm")
    with _shared_settings, torch.device("cpu"), torch.autocast(device_type, enabled=False):
        yield
