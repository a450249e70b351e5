#include "views/replay/replay.h"

#include "engine/analysis/trace_overview.h"
#include "engine/errors.h"
#include "engine/store/packed_timeline.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"

#include <QTimer>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr int kFrameMs = 30;
constexpr int kFewestDoublings = -2;
constexpr int kMostDoublings = 5;
/// Where a copy comes to rest on its wire in a pause, clear of both nodes.
constexpr double kRestingProgress = 0.5;

} // namespace

Replay::Replay(const Document& document, const Results& results, QObject* parent)
    : QObject(parent), m_document(document), m_results(results), m_timer(new QTimer(this)) {
    m_timer->setInterval(kFrameMs);
    connect(m_timer, &QTimer::timeout, this, &Replay::tick);
    connect(&results, &Results::pointChanged, this, &Replay::load);
    connect(&document, &Document::changed, this, &Replay::load);
    connect(&document, &Document::replaced, this, [this] { setOn(false); });
}

void Replay::setOn(bool isOn) {
    if (std::exchange(m_isOn, isOn) == isOn) {
        return;
    }
    m_script = {};
    m_loadedPoint.reset();
    load();
    setPlaying(isOn);
}

QString Replay::whyNoTimeline() const {
    const Session* session = m_results.session();
    if (session != nullptr && isTrace(*session)) {
        return tr("An imported trace has no workload to replay on. See it in Timeline.");
    }
    if (session != nullptr && session->summary.status == SessionStatus::Running) {
        return tr("The replay waits for the run to end, so as not to disturb it.");
    }
    if (m_results.point() == nullptr) {
        return tr("Press Run to record a call to replay.");
    }
    return m_results.describes(m_document.workload())
               ? QString()
               : tr("The workload has been edited since this session. Press Run to record it as it is now.");
}

void Replay::load() {
    if (!m_isOn) {
        return;
    }
    const QString whyNot = whyNoTimeline();
    const auto wanted = whyNot.isEmpty() ? std::optional(m_results.point()->id) : std::nullopt;
    if (std::exchange(m_loadedPoint, wanted) == wanted && wanted) {
        return;
    }
    m_script = {};
    m_whyNone = whyNot;
    try {
        if (const PackedTimeline packed = wanted ? m_results.reader().timeline(*wanted) : PackedTimeline();
            !packed.bytes.empty()) {
            m_script = replayScriptOf(unpack(packed), m_results.ops(), m_document.workload());
        }
    } catch (const Error& error) {
        m_whyNone = toQt(error.what());
    }
    if (m_whyNone.isEmpty() && m_script.steps.empty()) {
        m_whyNone = tr("This point has no recorded events. Choose another.");
    }
    m_isPlaying = m_isPlaying && !m_script.steps.empty();
    show(0);
}

const ReplayStep* Replay::current() const {
    return m_index < m_script.steps.size() ? &m_script.steps[m_index] : nullptr;
}

void Replay::show(std::size_t index) {
    m_index = index;
    m_progress = 0;
    m_sinceTick.start();
    if (current() != nullptr) {
        m_timer->start();
    } else {
        m_timer->stop();
    }
    emit changed();
}

void Replay::setPlaying(bool isPlaying) {
    m_isPlaying = isPlaying && !m_script.steps.empty();
    if (m_isPlaying) {
        show(m_index + 1 < m_script.steps.size() ? m_index : 0);
    } else {
        emit changed();
    }
}

void Replay::step(int delta) {
    goTo(static_cast<std::size_t>(std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(m_index) + delta, 0)));
}

void Replay::goTo(std::size_t index) {
    if (!m_script.steps.empty()) {
        m_isPlaying = false;
        show(std::min(index, m_script.steps.size() - 1));
    }
}

double Replay::stepsPerSecond() const {
    return std::exp2(m_doublings);
}

void Replay::changeSpeed(int doublings) {
    m_doublings = std::clamp(m_doublings + doublings, kFewestDoublings, kMostDoublings);
    emit changed();
}

void Replay::tick() {
    const double seconds = static_cast<double>(m_sinceTick.restart()) / 1000;
    if (!m_isPlaying) {
        m_progress = std::max(m_progress, std::min(m_progress + seconds, kRestingProgress));
        if (m_progress >= kRestingProgress) {
            m_timer->stop();
        }
    } else if (m_progress += seconds * stepsPerSecond(); m_progress >= 1) {
        m_isPlaying = m_index + 2 < m_script.steps.size();
        show(std::min(m_index + 1, m_script.steps.size() - 1));
    }
    // Nothing else moves within a step.
    if (const ReplayStep* shown = current(); shown != nullptr && m_script.ops[shown->op].wire) {
        emit moved();
    }
}

} // namespace opscope::views
