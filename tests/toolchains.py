"""What each starter needs from the system."""

from support import needs

_TOOLS = {
    "python": [],
    "node": ["node", "npm"],
    "go": ["go"],
    "cpp": ["make", "c++", "pkg-config", "protoc"],
    "java": ["javac", "java"],
}


def needs_toolchain(*languages):
    for language in languages:
        for tool in _TOOLS[language]:
            needs(tool)
