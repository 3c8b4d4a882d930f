"""Builds the Python module with CMake, for any processor. CMAKE_ARGS adds to its options."""
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build-python"
MOST_COMPILERS = 8  # each takes up to 2 GB


class CMakeBuild(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", min(len(os.sched_getaffinity(0)), MOST_COMPILERS))
        subprocess.run(["cmake", "--fresh", "-S", ROOT, "-B", BUILD, "-DFRESHET_TESTS=OFF",
                        "-DFRESHET_PYTHON_MODULE=ON", "-DFRESHET_NATIVE=OFF",
                        f"-DPython_EXECUTABLE={sys.executable}",
                        f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
                        *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
        subprocess.run(["cmake", "--build", BUILD, "--target", "_freshet", "--parallel", str(jobs)],
                       check=True)
        wanted = Path(self.get_ext_fullpath(extension.name))
        self.copy_file(BUILD / "python" / "freshet" / wanted.name, wanted)


setup(version=re.findall(r"project\(Freshet VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("freshet._freshet", [])], cmdclass={"build_ext": CMakeBuild},
      options={"build": {"build_base": str(BUILD / "wheel")}})
