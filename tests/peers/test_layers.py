"""The linter's rule on which folder may use which."""

import shutil

import pytest
from support import ROOT, Command

layers = Command(ROOT / "tools/dev/layers")


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("model/labels.c", '#include "analyse/merge.h"'),
        ("util/base.c", '#include "model/labels.h"'),
        ("view/text.c", '#include "../format/write.h"'),
        ("format/hdr.c", '#include "source/source.h"'),
        ("source/environment.c", '#include "cmd/options.h"'),
        ("cmd/top.c", "#include <jansson.h>"),
        ("source/workload/run.c", '#include "util/terminal.h"'),
    ],
)
def test_an_include_that_points_the_wrong_way_fails(tmp_path, file, line):
    tree = shutil.copytree(ROOT / "tools/iolat", tmp_path / "iolat")
    layers(tree)
    with open(tree / file, "a") as source:
        print(line, file=source)
    assert file in layers(tree, status=1).stdout
