"""Which files are read, and what a consumer can do with a call."""

import json

from opspec.evidence.reader import EvidenceReader
from opspec.validate.arguments import ArgumentReader
from opspec.validate.checker import Checker

FORMAT = "format(self) == NCHW"
CASE = json.dumps([{"aclnn_name": "Blend", "inputs": [{"name": "self", "type": "tensor", "shape": [2]}]}])


def test_generated_files_are_no_evidence(folder):
    assert folder.calls("tests/st/aclnnBlend/atk_aclnnBlend_any_opspec.json", CASE) == []


def test_a_file_in_another_folder_counts_unless_that_has_its_own_page(folder):
    other = folder.write("../mix/tests/st/atk_aclnnBlend.json", CASE).resolve()
    assert [call.path for call in folder.read().calls] == [other]
    assert other in EvidenceReader(folder.root, folder.root).sources([folder.api])
    folder.write("../mix/docs/aclnnBlend.md", "")
    assert folder.read().calls == []


def test_an_experimental_operator_calls_its_own_version(folder):
    other = folder.write("../../experimental/math/blend/tests/st/atk_aclnnBlend.json", CASE).resolve()
    assert folder.read().calls == []
    (evidence,) = EvidenceReader(folder.root, folder.root).read_each([folder.api], [other])
    assert [each.cause for each in evidence.unread] == ["no page describes what it calls"]


def test_the_result_lists_the_files_that_it_depends_on(folder):
    evidence = folder.read("tests/st/ttk_kernel_blend.csv", 'op_name,input_shapes\nblend,"((1,),)"\n')
    assert {"ttk_kernel_blend.csv", "blend_def.cpp"} <= {path.name for path in evidence.files}


def test_a_rule_about_a_parameter_that_may_be_absent_is_not_broken(folder):
    folder.describe("self bias? mode:string dims:int_list >out", "not present(bias)", "rank(self) == 2")
    (call,) = folder.calls("tests/st/atk_aclnnBlend.json", CASE)
    assert [rule.id for rule in call.broken(Checker(call.spec))] == ["rank(self) == 2"]


def test_check_reads_a_call_with_its_unknown_arguments(folder):
    folder.describe("self others:tensor_list mode:string to:dtype n:int >out", "rank(self) == 2", "n > 0", FORMAT)
    (call,) = folder.calls("tests/st/atk_aclnnBlend.json", CASE)
    line = json.loads(json.dumps(call.as_call("ascend950")))
    verdict = Checker(call.spec, line["soc"]).check(ArgumentReader(call.spec).read(line["args"]))
    assert ([each.rule for each in verdict.violations], verdict.unchecked) == (["rank(self) == 2"], ("n > 0", FORMAT))
