#include "views/bars/run_bar.h"

#include "engine/devices/device_list.h"
#include "engine/edit/value_text.h"
#include "engine/execute/strategy.h"
#include "views/state/document.h"
#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>

namespace opscope::views {
namespace {

constexpr int kWidestSweepText = 320;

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

void addCaption(QBoxLayout& row, const QString& text) {
    row.addSpacing(16);
    row.addWidget(plainLabel(text, "muted"));
    row.addSpacing(3);
}

QStringList chosenIn(const QButtonGroup& group) {
    QStringList names;
    for (const QAbstractButton* chip : group.buttons()) {
        if (chip->isChecked()) {
            names += chip->text();
        }
    }
    return names;
}

QPushButton* addChip(QBoxLayout& row, QButtonGroup& group, const QString& name, const QString& toolTip, bool isOn) {
    QPushButton* chip = addButton(row, name, "chip", toolTip);
    chip->setCheckable(true);
    chip->setChecked(isOn);
    group.setExclusive(false);
    group.addButton(chip);
    QObject::connect(chip, &QPushButton::clicked, chip,
                     [chip, &group] { chip->setChecked(chip->isChecked() || chosenIn(group).isEmpty()); });
    return chip;
}

} // namespace

RunBar::RunBar(const Document& document, QWidget* parent)
    : QFrame(parent), m_strategies(new QButtonGroup(this)), m_devices(new QButtonGroup(this)) {
    setObjectName("runBar");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(14, 5, 14, 9);
    row->setSpacing(6);
    m_run = addButton(*row, "Run", "primary", tr("Measure every point of the sweep (Ctrl+R)"));
    m_run->setText(tr("▶  Run"));
    m_stop = addButton(*row, "Stop", "quiet", tr("Stop, and keep the points so far (Ctrl+.)"));

    addCaption(*row, tr("Strategies"));
    for (const StrategyInfo& strategy : strategies()) {
        if (strategy.appliesOnHost) {
            const QColor colour = strategyColour(strategy.name);
            addChip(*row, *m_strategies, toQt(strategy.name), toQt(strategy.summary), true)
                ->setStyleSheet(QString("QPushButton:checked { border-color: %1; color: %2; }")
                                    .arg(colour.name(), colour.darker(115).name()));
        }
    }
    addCaption(*row, tr("Devices"));
    for (const DeviceInfo& device : listDevices().devices) {
        addChip(*row, *m_devices, toQt(device.name), toQt(device.model), device.name == "cpu");
    }
    addCaption(*row, tr("Sweep"));
    QPushButton* sweep = addButton(*row, "Sweep", "chip", tr("Change the values to measure at"));
    sweep->setStyleSheet("QPushButton { color: " + kText.name() + "; }");
    row->addStretch();

    connect(m_run, &QPushButton::clicked, this, &RunBar::runPressed);
    connect(m_stop, &QPushButton::clicked, this, &RunBar::stopPressed);
    connect(sweep, &QPushButton::clicked, this, &RunBar::sweepPressed);
    connect(&document, &Document::changed, sweep, [sweep, &document] {
        const QString text = toQt(sweepText(document.workload().sweep)).replace("&", "&&");
        sweep->setText(text.isEmpty() ? tr("none")
                                      : sweep->fontMetrics().elidedText(text, Qt::ElideRight, kWidestSweepText));
    });
    setRunning(false);
}

QStringList RunBar::chosenStrategies() const {
    return chosenIn(*m_strategies);
}

QStringList RunBar::chosenDevices() const {
    return chosenIn(*m_devices);
}

void RunBar::setRunning(bool isRunning) {
    m_run->setEnabled(!isRunning);
    m_stop->setEnabled(isRunning);
}

} // namespace opscope::views
