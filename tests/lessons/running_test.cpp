#include "engine/lessons/lesson.h"
#include "tests/cli/cli_fixture.h"
#include "tests/lessons/sample_lesson.h"

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kNoAccelerator = "OCL_ICD_VENDORS=/nonexistent CUDA_VISIBLE_DEVICES=";
constexpr int kLessons = 12;

class EachLesson : public Cli, public testing::WithParamInterface<int> {};

TEST_P(EachLesson, RunsAndItsClaimsHold) {
    const Lesson lesson = builtInLessons().at(static_cast<std::size_t>(GetParam()));
    const Outcome outcome = cli("lesson " + lesson.key + " --try --rounds 1 --device opencl:0 --json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const JsonValue page = parseJson(outcome.out);
    ASSERT_FALSE(listAt(page, "claims").empty());
    for (const JsonValue& claim : listAt(page, "claims")) {
        // OpenCL has no graphs to replay.
        const std::string text = textAt(claim, "text");
        EXPECT_EQ(textAt(claim, "status"), text.starts_with("Replayed") ? "unchecked" : "holds") << text;
    }
    EXPECT_NE(textAt(page, "answer"), "null");
    EXPECT_THAT(textAt(page, "notes"), Not(HasSubstr("was not measured")));
    EXPECT_THAT(textAt(page, "explanation"), Not(HasSubstr("{")));
    const bool usesAccelerator = std::ranges::count(lesson.runs[0].devices, kAnyAccelerator) > 0;
    if (!usesAccelerator || cli("devices --json").out.find("\"gpu\"") == std::string::npos) {
        EXPECT_EQ(textAt(page, "notes").find("is really the CPU") != std::string::npos, usesAccelerator);
    }
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, EachLesson, testing::Range(0, kLessons));

TEST_F(Cli, ListsTheLessons) {
    EXPECT_EQ(listAt(parseJson(cli("lessons --json").out), "lessons").size(), kLessons);
    const Outcome misspelt = cli("lesson raged");
    EXPECT_EQ(misspelt.status, 2);
    EXPECT_THAT(misspelt.err, HasSubstr("did you mean 'ragged'"));

    writeFileAtomically(folder() / "good.md", kSampleLesson);
    writeFileAtomically(folder() / "bad.md", sampleWith("rounds: 1", "rounds"));
    const Outcome listed = cli("lessons .");
    EXPECT_EQ(listed.status, 2);
    EXPECT_THAT(listed.out, HasSubstr("Squares"));
    EXPECT_THAT(listed.err, HasSubstr("bad.md: line 5"));
}

TEST_F(Cli, FillsALessonInFromItsRuns) {
    writeFileAtomically(folder() / "mine.md", kSampleLesson);
    const Outcome outcome = cli("lesson mine.md --try");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("Answer: The vectorized map"), HasSubstr("More. Now 32."),
                                   HasSubstr("The loop ran 16 kernels, and the map one.")));
    EXPECT_THAT(cli("lesson mine.md").out, Not(HasSubstr("Now")));
}

TEST_F(Cli, AFalseClaimFails) {
    writeFileAtomically(folder() / "mine.md", sampleWith("== param(loop, n)", "== 17"));
    const Outcome outcome = cli("lesson mine.md --json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(columnOf(listAt(parseJson(outcome.out), "claims"), "status"), "fails");
    EXPECT_THAT(cli("lesson mine.md").err, HasSubstr("does not hold: One kernel a slice."));
}

TEST_F(Cli, WithoutAnAcceleratorALessonSaysWhatIsMissing) {
    for (const std::string key : {"placement", "device-loop", "crossover"}) {
        const Outcome outcome = cli("lesson " + key + " --rounds 1 --try", kNoAccelerator);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("has no accelerator"), HasSubstr("cannot tell the answer"),
                                       Not(HasSubstr("was not measured"))));
    }
}

TEST_F(Cli, ARecordingIsLabelledAndImportedOnce) {
    cli("lesson loop-or-map --rounds 1");
    EXPECT_THAT(cli("lesson loop-or-map --rounds 1").out,
                AllOf(HasSubstr("elements, recorded"), HasSubstr("TensorFlow 2."), HasSubstr("loop beats the map")));
    EXPECT_EQ(listAt(parseJson(cli("sessions --tag recorded --json").out), "sessions").size(), 1);
}

} // namespace
} // namespace opscope
