#include "views/bars/run_bar.h"

#include "engine/edit/captions.h"
#include "engine/execute/strategy.h"
#include "views/bars/framework_chooser.h"
#include "views/bars/host_chooser.h"
#include "views/state/document.h"
#include "views/state/run_place.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include <algorithm>
#include <utility>

namespace opscope::views {
namespace {

constexpr int kNarrowestSweepText = 40;
constexpr int kUsefulSweepText = 120;
constexpr int kWidestSweepText = 320;
/// Further devices wait in a menu until they are chosen.
constexpr qsizetype kMostIdleDeviceChips = 3;

QPushButton* addButton(QBoxLayout& row, const QString& name, const char* role, const QString& toolTip) {
    auto* button = new QPushButton(name);
    button->setObjectName(name);
    button->setProperty("role", role);
    button->setToolTip(plainToolTip(toolTip));
    button->setCursor(Qt::PointingHandCursor);
    button->setFocusPolicy(Qt::TabFocus);
    row.addWidget(button);
    return button;
}

QLabel* addCaption(QBoxLayout& row, const QString& text, const QString& meaning) {
    QLabel* caption = plainLabel(text, "muted");
    caption->setToolTip(plainToolTip(meaning));
    caption->setContentsMargins(12, 0, 3, 0);
    row.addWidget(caption);
    return caption;
}

void colourChip(QAbstractButton& chip, const QColor& colour) {
    chip.setStyleSheet(
        QString("QPushButton:checked { border-color: %1; color: %2; }").arg(colour.name(), asText(colour).name()));
}

QStringList chosenIn(const Chips& group) {
    QStringList names;
    for (const QAbstractButton* chip : group) {
        if (chip->isChecked() && !chip->isHidden()) {
            names += chip->text();
        }
    }
    return names;
}

QStringList namesUnder(const JsonObject& settings, std::string_view key) {
    QStringList names;
    if (const JsonValue* value = findKey(settings, key); value != nullptr && value->as<JsonList>() != nullptr) {
        for (const JsonValue& item : *value->as<JsonList>()) {
            if (const auto* name = item.as<std::string>()) {
                names += toQt(*name);
            }
        }
    }
    return names;
}

/// A group that has none of the names stays as it is.
void switchOnOnly(const Chips& group, const QStringList& names) {
    const auto isNamed = [&](const QAbstractButton* chip) { return names.contains(chip->text()); };
    if (std::ranges::any_of(group, isNamed)) {
        for (QAbstractButton* chip : group) {
            chip->setChecked(isNamed(chip));
        }
    }
}

/// The last chip of a group that is on cannot be switched off.
QPushButton* addChip(QBoxLayout& row, Chips& group, const QString& name, const QString& toolTip, bool isOn) {
    QPushButton* chip = addButton(row, name, "chip", toolTip);
    chip->setCheckable(true);
    chip->setChecked(isOn);
    group += chip;
    QObject::connect(chip, &QPushButton::clicked, chip,
                     [chip, &group] { chip->setChecked(chip->isChecked() || chosenIn(group).isEmpty()); });
    return chip;
}

} // namespace

RunBar::RunBar(const Document& document, RunPlace& place, FrameworkCatalog& frameworks)
    : m_document(document), m_place(place), m_frameworks(new FrameworkChooser(frameworks)),
      m_deviceRow(new QHBoxLayout), m_dataChoice(new QWidget) {
    setObjectName("runBar");
    // However many chips there are, they must not push the window past the screen.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(14, 5, 14, 9);
    row->setSpacing(6);
    m_run = addButton(*row, "Run", "primary", tr("Measure every point of the sweep (Ctrl+R)"));
    m_run->setText(tr("▶  Run"));
    m_run->setAccessibleName(tr("Run"));
    m_stop = addButton(*row, "Stop", "quiet", tr("Stop, and keep the points so far (Ctrl+.)"));
    auto* hosts = new HostChooser(place);
    row->addWidget(hosts);

    addStrategies(*row);
    row->addWidget(m_frameworks);
    m_deviceCaption = addCaption(*row, tr("Devices"), {});
    row->addLayout(m_deviceRow);
    addDataModes(*row);
    addCaption(*row, tr("Sweep"), tr("The values of the parameters that a run measures at"));
    m_sweep = addButton(*row, "Sweep", "chip", tr("Change the values to measure at"));
    m_sweep->setAccessibleName(tr("Edit the sweep"));
    row->addStretch();
    addDevices();

    connect(m_run, &QPushButton::clicked, this, &RunBar::runPressed);
    connect(m_stop, &QPushButton::clicked, this, &RunBar::stopPressed);
    connect(m_sweep, &QPushButton::clicked, this, &RunBar::sweepPressed);
    connect(&document, &Document::changed, this, &RunBar::fitSweep);
    connect(m_frameworks, &FrameworkChooser::relabelled, this, &RunBar::fitSweep);
    connect(&place, &RunPlace::moved, this, &RunBar::followHost);
    connect(&place, &RunPlace::devicesChanged, this, &RunBar::addDevices);
    connect(hosts, &HostChooser::failed, this, &RunBar::failed);
    setRunning(false);
}

void RunBar::followHost() {
    const std::optional<RemoteHost>& host = m_place.host();
    m_frameworks->setHostName(host ? toQt(host->name) : QString());
    // Only the processor is the same everywhere.
    qDeleteAll(m_devices.mid(1));
    m_devices.resize(1);
    m_devices.front()->setChecked(true);
    delete std::exchange(m_moreDevices, nullptr);
}

void RunBar::addStrategies(QHBoxLayout& row) {
    m_strategyCaption =
        addCaption(row, tr("Strategies"), tr("Ways to run the same workload. Each one that is on gives a curve."));
    for (const StrategyInfo& strategy : strategies()) {
        addChip(row, m_strategies, toQt(strategy.name), toQt(strategy.summary), true);
    }
}

void RunBar::addDataModes(QHBoxLayout& row) {
    auto* choice = new QHBoxLayout(m_dataChoice);
    choice->setContentsMargins(0, 0, 0, 0);
    choice->setSpacing(row.spacing());
    addCaption(*choice, tr("Data"), tr("Where the inputs lie as a call starts, and the outputs as it ends"));
    addChip(*choice, m_dataModes, "resident", tr("Inputs are on their device before a call, and outputs stay there"),
            true);
    addChip(*choice, m_dataModes, "host", tr("Each call uploads its inputs and downloads its outputs"), false);
    row.addWidget(m_dataChoice);
}

void RunBar::addDevices() {
    QMenu* more = nullptr;
    for (int index = 0; const ListedDevice& device : m_place.devices().devices()) {
        if (index == m_devices.size()) {
            QPushButton* added = addChip(*m_deviceRow, m_devices, device.name, {}, index == 0);
            setTabOrder(index == 0 ? m_frameworks : m_devices.at(index - 1), added);
            connect(added, &QPushButton::clicked, this, &RunBar::followDevices);
        }
        QAbstractButton* chip = m_devices.at(index);
        chip->setToolTip(plainToolTip(device.description));
        if (index++ >= kMostIdleDeviceChips) {
            more = more != nullptr ? more : new QMenu(this);
            more->addAction(withoutMnemonics(device.description), chip, [this, chip] {
                chip->setChecked(true);
                followDevices();
            });
        }
    }
    if (more != nullptr) {
        m_moreDevices = addButton(*m_deviceRow, tr("More"), "quiet", tr("The other devices"));
        more->setParent(m_moreDevices, more->windowFlags());
        m_moreDevices->setMenu(more);
    }
    m_deviceCaption->setText(m_place.host() && !m_place.devices().isComplete() ? tr("Connecting…") : tr("Devices"));
    m_deviceCaption->setToolTip(
        plainToolTip((QStringList{tr("Where the workload runs.")} + m_place.devices().shortfalls()).join('\n')));
    m_dataChoice->setVisible(m_place.devices().devices().size() > 1);
    switchOnOnly(m_devices, std::exchange(m_awaitedDevices, {}));
    colourChips();
    followDevices();
}

void RunBar::switchTo(const RunChoices& choices) {
    m_awaitedDevices = m_place.devices().isComplete() ? QStringList() : choices.devices;
    switchOnOnly(m_devices, choices.devices);
    switchOnOnly(m_strategies, choices.strategies);
    switchOnOnly(m_dataModes, choices.dataModes);
    followDevices();
}

void RunBar::adoptSettings(const JsonObject& settings) {
    m_frameworks->choose(namesUnder(settings, "frameworks"));
    switchTo({namesUnder(settings, "strategies"), namesUnder(settings, "devices"), namesUnder(settings, "data")});
}

void RunBar::colourChips() {
    for (QAbstractButton* chip : m_strategies) {
        colourChip(*chip, strategyColour(chip->text().toStdString()));
    }
    for (QAbstractButton* chip : m_devices.mid(1)) {
        colourChip(*chip, deviceColour(chip->text().toStdString()));
    }
}

void RunBar::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        QMetaObject::invokeMethod(this, &RunBar::colourChips, Qt::QueuedConnection);
    }
}

void RunBar::followDevices() {
    QStringList applying;
    for (int index = 0; const ListedDevice& device : m_place.devices().devices()) {
        QAbstractButton* chip = m_devices.at(index);
        chip->setVisible(index++ < kMostIdleDeviceChips || chip->isChecked());
        applying += chip->isChecked() ? device.strategies : QStringList();
    }
    for (QAbstractButton* chip : m_strategies) {
        chip->setVisible(applying.contains(chip->text()));
    }
    if (chosenIn(m_strategies).isEmpty()) {
        m_strategies.front()->setChecked(true);
    }
    fitSweep();
}

void RunBar::fitSweep() {
    const QFontMetrics metrics = m_sweep->fontMetrics();
    const auto roomLeft = [&] {
        return width() - layout()->sizeHint().width() + metrics.horizontalAdvance(m_sweep->text());
    };
    // The strategies' chips speak for themselves, so their caption is the first to go.
    const int captionWidth = m_strategyCaption->sizeHint().width() + layout()->spacing();
    m_strategyCaption->setVisible(roomLeft() - (m_strategyCaption->isHidden() ? captionWidth : 0) >= kUsefulSweepText);
    const int room = roomLeft();
    const QString text = withoutMnemonics(toQt(sweepText(m_document.workload().sweep)));
    m_sweep->setText(text.isEmpty() ? tr("none")
                                    : metrics.elidedText(text, Qt::ElideRight,
                                                         std::clamp(room, kNarrowestSweepText, kWidestSweepText)));
}

void RunBar::resizeEvent(QResizeEvent* /*event*/) {
    fitSweep();
}

RunChoices RunBar::choices() const {
    const bool takesAll = std::ranges::all_of(
        m_strategies, [](const QAbstractButton* chip) { return chip->isChecked() || chip->isHidden(); });
    return {takesAll ? QStringList() : chosenIn(m_strategies), chosenIn(m_devices),
            m_dataChoice->isHidden() ? QStringList{"resident"} : chosenIn(m_dataModes), m_frameworks->choices()};
}

void RunBar::setRunning(bool isRunning) {
    m_run->setEnabled(!isRunning);
    m_stop->setEnabled(isRunning);
}

} // namespace opscope::views
