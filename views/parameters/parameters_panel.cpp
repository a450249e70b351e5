#include "views/parameters/parameters_panel.h"

#include "engine/analysis/point_text.h"
#include "engine/analysis/scaling.h"
#include "engine/analysis/slider_stops.h"
#include "engine/edit/looks.h"
#include "engine/edit/value_text.h"
#include "engine/measure/units.h"
#include "views/parameters/parameter_fields.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/state/run_place.h"
#include "views/theme/text.h"

#include <QLayout>

namespace opscope::views {
namespace {

using Kind = Field::Kind;

constexpr QLatin1StringView kOn(" on ");

QString stopText(const JsonValue& value) {
    const auto* whole = value.as<std::int64_t>();
    return toQt(whole != nullptr ? groupedDigits(*whole) : valueText(value));
}

} // namespace

ParametersPanel::ParametersPanel(Document& document, const Results& results, const RunPlace& place)
    : m_document(document), m_results(results), m_place(place), m_form(new Form(*this)) {
    setAccessibleName(tr("Parameters"));
    connect(&document, &Document::replaced, this, [this] {
        m_ownValues = m_triedValues = {};
        m_form->present({}, {});
    });
    connect(&document, &Document::changed, this, &ParametersPanel::followDocument);
    connect(&document, &Document::typingMustFinish, m_form, &Form::finishTyping);
    connect(&results, &Results::pointChanged, this, &ParametersPanel::followSelectedPoint);
    connect(&place, &RunPlace::moved, this, &ParametersPanel::followPlace);
    connect(&place, &RunPlace::devicesChanged, this, &ParametersPanel::refresh);
}

void ParametersPanel::editSweep() {
    if (!m_form->focusField("sweep ")) {
        m_form->focusField("new param");
    }
    m_form->layout()->activate();
    ensureWidgetVisible(m_form->focusWidget());
}

void ParametersPanel::setRunning(bool isRunning) {
    m_isRunning = isRunning;
    if (isRunning) {
        dropReading();
    }
    refresh();
}

void ParametersPanel::showPoint(const Point& point) {
    if (point.status != PointStatus::Ok) {
        showFailure(toQt(statusText(point)));
        return;
    }
    m_reading = point;
    refresh();
}

void ParametersPanel::showFailure(const QString& reason) {
    m_reading.reset();
    m_failure = reason;
    refresh();
}

Workload ParametersPanel::triedWorkload() const {
    Workload tried = m_document.workload();
    tried.params = m_triedValues;
    tried.sweep.clear();
    return tried;
}

void ParametersPanel::followDocument() {
    if (m_ownValues != m_document.workload().params) {
        m_ownValues = m_triedValues = m_document.workload().params;
    }
    if (m_asked && !computesTheSame(*m_asked, triedWorkload())) {
        dropReading();
    }
    refresh();
}

void ParametersPanel::followSelectedPoint() {
    const Point* point = m_results.point();
    if (point == nullptr || std::exchange(m_followedPoint, point->id) == point->id ||
        !seriesChoices().contains(toQt(point->strategy) + kOn + toQt(point->device)) ||
        (m_strategy == toQt(point->strategy) && m_device == toQt(point->device))) {
        return;
    }
    m_strategy = toQt(point->strategy);
    m_device = toQt(point->device);
    dropReading();
    refresh();
}

void ParametersPanel::followPlace() {
    // A host's accelerators are not known yet, and another machine may lack this one's.
    if (!seriesChoices().contains(m_strategy + kOn + m_device)) {
        m_strategy = "graph";
        m_device = "cpu";
    }
    dropReading();
}

bool ParametersPanel::waitsInQueue() const {
    const std::optional<RemoteHost>& host = m_place.host();
    return host && !host->launcher.empty();
}

void ParametersPanel::followChoice() {
    if (waitsInQueue()) {
        dropReading();
        refresh();
    } else {
        measure();
    }
}

void ParametersPanel::dropReading() {
    m_asked.reset();
    m_reading.reset();
    m_failure.clear();
    emit pointNotWanted();
}

void ParametersPanel::measure() {
    dropReading();
    if (!m_isRunning) {
        m_asked = triedWorkload();
        emit pointWanted(*m_asked, m_strategy, m_device);
    }
    refresh();
}

void ParametersPanel::refresh() {
    Fields fields = parameterFields(m_document);
    if (!m_document.workload().graph.nodes.empty()) {
        fields.push_back({.kind = Kind::Heading,
                          .key = "live",
                          .value = tr("ONE POINT, LIVE"),
                          .toolTip = tr("Measured as you move a slider, on all cores and with the data resident. The "
                                        "workload stays as it is, and no session is stored.")});
        addSliders(fields);
        fields.push_back(seriesField());
        addReading(fields);
        addButtons(fields);
    }
    m_form->present(fields, {});
}

void ParametersPanel::addSliders(Fields& fields) {
    for (const auto& param : m_triedValues) {
        const std::string& name = param.first;
        const JsonList stops = sliderStops(m_document.workload(), name);
        if (stops.size() < 2) {
            continue;
        }
        QStringList texts;
        for (const JsonValue& stop : stops) {
            texts += stopText(stop);
        }
        const auto move = [this, name, stops, texts](const QString& text) {
            setKey(m_triedValues, name, stops.at(static_cast<std::size_t>(texts.indexOf(text))));
            followChoice();
            return true;
        };
        fields.push_back({.kind = Kind::Slider,
                          .key = "slider " + toQt(name),
                          .label = toQt(name),
                          .value = stopText(param.second),
                          .toolTip = tr("Measure at another value of %1.").arg(toQt(name)),
                          .choices = texts,
                          .commit = move});
    }
}

QStringList ParametersPanel::seriesChoices() const {
    QStringList choices;
    for (const ListedDevice& device : m_place.devices().devices()) {
        for (const QString& strategy : device.strategies) {
            choices += strategy + kOn + device.name;
        }
    }
    return choices;
}

Field ParametersPanel::seriesField() {
    const auto choose = [this](const QString& text) {
        m_strategy = text.section(kOn, 0, 0);
        m_device = text.section(kOn, 1);
        followChoice();
        return true;
    };
    return {.kind = Kind::Choice,
            .key = "live series",
            .label = tr("Run as"),
            .value = m_strategy + kOn + m_device,
            .toolTip = tr("The strategy and the device. They follow the point that you select in a view."),
            .choices = seriesChoices(),
            .commit = choose};
}

void ParametersPanel::addReading(Fields& fields) const {
    // These rows stay while there is no figure, so that nothing moves under a slider that is being dragged.
    QString time = m_asked && m_failure.isEmpty() ? tr("measuring…") : QString("–");
    QString interval = "–";
    QString overhead = "–";
    if (m_reading && m_reading->timeNs) {
        const Estimate& ns = *m_reading->timeNs;
        time = durationText(ns.value) + (m_reading->isProvisional ? tr(" so far") : QString());
        interval = tr("%1 to %2").arg(durationText(ns.low), durationText(ns.high));
        overhead = m_reading->overheadShare ? percentText(m_reading->overheadShare->value) : tr("not measurable");
    }
    const auto add = [&](const char* key, const QString& label, const QString& value, const QString& meaning) {
        fields.push_back({.kind = Kind::Fact, .key = key, .label = label, .value = value, .toolTip = meaning});
    };
    add("live time", tr("Time per call"), time, tr("The median time of one call of the workload."));
    add("live interval", tr("95% interval"), interval, tr("Where the true median lies, going by the rounds so far."));
    add("live overhead", tr("Overhead"), overhead,
        tr("The share of a call in which no kernel was running. ") +
            (m_reading ? toQt(m_reading->overheadReason) : ""));
    if (!m_failure.isEmpty()) {
        fields.push_back({.kind = Kind::Problem, .key = "live failure", .value = m_failure});
    }
}

void ParametersPanel::addButtons(Fields& fields) {
    if (m_isRunning) {
        fields.push_back({.kind = Kind::Note, .key = "paused", .value = tr("Nothing is measured here during a run.")});
        return;
    }
    if (const std::optional<RemoteHost>& host = m_place.host()) {
        addText(fields, Kind::Note, "live host",
                (waitsInQueue() ? tr("Each point is a job on %1, so a slider starts none.") : tr("Measured on %1."))
                    .arg(toQt(host->name)));
    }
    const QString invitation = waitsInQueue() ? tr("Measure now") : tr("Move a slider, or measure now");
    fields.push_back({.kind = Kind::Button,
                      .key = "measure",
                      .value = m_asked ? tr("Measure again") : invitation,
                      .commit = [this](const QString&) {
                          measure();
                          return true;
                      }});
    if (m_triedValues != m_ownValues) {
        fields.push_back({.kind = Kind::Button,
                          .key = "keep values",
                          .value = tr("Make these the workload's values"),
                          .commit = [this](const QString&) {
                              return m_document.apply(tr("Change the parameters"),
                                                      [this](Workload& workload) { workload.params = m_triedValues; });
                          }});
    }
}

} // namespace opscope::views
