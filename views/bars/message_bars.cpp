#include "views/bars/message_bars.h"

#include "engine/store/session.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QAccessible>
#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include <algorithm>

namespace opscope::views {

Banner::Banner(QWidget* parent) : QFrame(parent), m_text(plainLabel({})) {
    setObjectName("banner");
    m_text->setObjectName("message");
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QPushButton* dismiss = quietButton("dismiss", tr("Dismiss"), tr("Hide this message"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(16, 6, 10, 6);
    row->addWidget(m_text, 1);
    row->addWidget(dismiss);
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    hide();
}

void Banner::tell(const QString& message) {
    constexpr int kMostLetters = 600;
    m_text->setText(message.size() > kMostLetters ? message.left(kMostLetters) + "…" : message);
    show();
    QAccessibleEvent alert(m_text, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
    emit told(message);
}

RecoveryBar::RecoveryBar(QWidget* parent) : QFrame(parent), m_text(plainLabel({})) {
    setObjectName("offer");
    m_text->setObjectName("offer text");
    m_text->setWordWrap(true);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(16, 6, 10, 6);
    row->addWidget(m_text, 1);
    const auto add = [&](QPushButton* button, void (RecoveryBar::*signal)()) {
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this, signal);
    };
    add(quietButton("restore draft", tr("Restore"), tr("Open it as it was")), &RecoveryBar::restoreWanted);
    add(quietButton("discard draft", tr("Discard"), tr("Delete it for good")), &RecoveryBar::discardWanted);
    add(quietButton("keep draft", tr("Later"), tr("Ask again at the next start")), &RecoveryBar::putOff);
    hide();
}

void RecoveryBar::offer(const QString& what) {
    m_text->setText(what.isEmpty() ? QString() : tr("Opscope ended with unsaved edits to %1.").arg(what));
    setVisible(!what.isEmpty());
}

StatusBar::StatusBar(QWidget* parent)
    : QStatusBar(parent), m_progress(new QProgressBar), m_text(plainLabel({}, "muted")),
      m_warning(plainLabel({}, "stale")) {
    setSizeGripEnabled(false);
    setContentsMargins(12, 2, 12, 0);
    m_progress->setTextVisible(false);
    m_progress->setAccessibleName(tr("Progress of the run"));
    m_progress->setFixedSize(160, 8);
    m_text->setObjectName("status");
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    addPermanentWidget(m_progress);
    addPermanentWidget(m_text, 1);
    m_warning->setObjectName("disturbances");
    addPermanentWidget(m_warning);
    showSession(nullptr);
}

void StatusBar::showProgress(int done, int total, const QString& text) {
    // A range of 0 would start Qt's busy animation, which takes processor time from the run.
    m_progress->setRange(0, std::max(total, 1));
    m_progress->setValue(done);
    m_text->setText(text);
    m_warning->hide();
}

void StatusBar::showSession(const Session* session) {
    if (session == nullptr) {
        showProgress(0, 1, tr("Ready. Press Run, or Ctrl+R, to measure this workload."));
        return;
    }
    const auto stored = static_cast<int>(session->points.size());
    QStringList parts{tr("%1 of %2 points").arg(stored).arg(session->plannedPoints)};
    for (const PointStatus status :
         {PointStatus::Skipped, PointStatus::Timeout, PointStatus::Failed, PointStatus::Mismatch}) {
        if (const auto count = std::ranges::count(session->points, status, &Point::status); count > 0) {
            parts += QString("%1 %2").arg(count).arg(toQt(statusName(status)));
        }
    }
    if (session->summary.status != SessionStatus::Finished) {
        parts += toQt(statusName(session->summary.status));
    }
    parts += tr("saved as session %1").arg(static_cast<qint64>(session->summary.id));
    showProgress(stored, session->plannedPoints, parts.join(" · "));
    showDisturbances(*session);
}

void StatusBar::showDisturbances(const Session& session) {
    constexpr int kMostLetters = 60;
    QStringList kinds;
    QStringList sentences;
    for (const Disturbance& disturbance : session.disturbances) {
        kinds += toQt(disturbance.kind).replace('_', ' ').simplified();
        sentences += toQt(disturbance.text);
    }
    kinds.removeDuplicates();
    m_warning->setText(tr("Timings may be off: %1").arg(kinds.join(", ").left(kMostLetters)));
    m_warning->setToolTip(plainToolTip(sentences.join('\n')));
    m_warning->setVisible(!kinds.isEmpty());
}

} // namespace opscope::views
