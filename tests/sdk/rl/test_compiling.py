import os
import shutil
import subprocess
import sys

BOT = """
from pathlib import Path
from hearts_sdk.rl.compiling import keep_compiled_code_in, kernel
from part import answer

@kernel
def ask():
    return answer()

keep_compiled_code_in(Path(__file__).with_name("compiled"))
print(ask(), "loaded" if ask.stats.cache_hits else "compiled")
"""
PART = "from hearts_sdk.rl.compiling import inner\n@inner\ndef answer():\n    return {}\n"


def start(folder):
    return subprocess.check_output([sys.executable, "-B", folder / "bot.py"], text=True).strip()


def test_the_cache_moves_with_its_folder_and_notices_a_change_in_another_file(tmp_path):
    first, moved = tmp_path / "first", tmp_path / "moved"
    first.mkdir()
    (first / "bot.py").write_text(BOT)
    (first / "part.py").write_text(PART.format(1))
    assert start(first) == "1 compiled"
    first.rename(moved)
    os.utime(moved / "bot.py", (0, 0))
    assert start(moved) == "1 loaded"
    (moved / "part.py").write_text(PART.format(2))
    assert start(moved) == "2 compiled"
    shutil.rmtree(moved / "compiled")
    (moved / "compiled").symlink_to("nowhere/at/all")  # not even root can write there
    assert start(moved) == "2 compiled"


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['numba'] = None; import hearts_sdk.rl"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.strip().endswith("pip install '.[bots]'")
