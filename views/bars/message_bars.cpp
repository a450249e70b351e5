#include "views/bars/message_bars.h"

#include "engine/store/session.h"
#include "views/theme/theme.h"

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
    auto* dismiss = new QPushButton(tr("Dismiss"));
    dismiss->setProperty("role", "quiet");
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
}

StatusBar::StatusBar(QWidget* parent)
    : QStatusBar(parent), m_progress(new QProgressBar), m_text(plainLabel({}, "muted")) {
    setSizeGripEnabled(false);
    setContentsMargins(12, 2, 12, 0);
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(160, 8);
    m_text->setObjectName("status");
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    addPermanentWidget(m_progress);
    addPermanentWidget(m_text, 1);
    showSession(nullptr);
}

void StatusBar::showProgress(int done, int total, const QString& text) {
    // A range of 0 would start Qt's busy animation, which takes processor time from the run.
    m_progress->setRange(0, std::max(total, 1));
    m_progress->setValue(done);
    m_text->setText(text);
}

void StatusBar::showSession(const Session* session) {
    if (session == nullptr) {
        showProgress(0, 1, tr("Ready"));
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
}

} // namespace opscope::views
