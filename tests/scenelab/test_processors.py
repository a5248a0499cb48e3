"""The vector code on processors other than this one."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding
from numba import njit

from scenelab.kernels import sift, words
from scenelab.warm_up import warm_up

KERNELS = [sift.describe, words._search]  # which between them use every operation on vectors


@pytest.mark.slow
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.__name__)
def test_compiles_to_neon_for_apple_silicon(kernel):
    warm_up()
    signature = kernel.signatures[0]
    afresh = njit(signature, fastmath=True, error_model="numpy")(kernel.py_func)
    # This machine's code generator has already rewritten Numba's counting of references.
    code = afresh.inspect_llvm(signature).replace("llvm.x86.atomic.", "counting.")
    assert "llvm.x86" not in code
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    target = binding.Target.from_triple(triple := "arm64-apple-darwin")
    machine = target.create_target_machine("apple-m1", codemodel="small")
    module = binding.parse_assembly(code)
    module.triple, module.data_layout = triple, str(machine.target_data)
    assert re.search(r"\bf(mla|add)\.4s\b", machine.emit_assembly(module))


@pytest.mark.slow
@pytest.mark.skipif(not np._core._multiarray_umath.__cpu_features__.get("AVX2"), reason="No AVX2")
def test_is_right_with_narrower_vectors():
    held = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    files = [Path(__file__).with_name(f"test_{name}.py") for name in ("numerics", "sift")]
    command = [sys.executable, "-m", "pytest", "-q", *files]
    result = subprocess.run(command, env=os.environ | held, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
