#include "views/results/result_view.h"

#include "engine/analysis/conditions.h"
#include "engine/analysis/fused_groups.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/trace_overview.h"
#include "engine/errors.h"
#include "views/results/choices.h"
#include "views/results/compact_list.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QStackedLayout>

#include <algorithm>

namespace opscope::views {

ResultView::ResultView(Document& document, Results& results)
    : m_document(document), m_results(results), m_empty(plainLabel({}, "empty")), m_pages(new QStackedLayout(this)),
      m_controls(new QWidget(this)), m_ownControls(new QHBoxLayout),
      m_staleMark(plainLabel(tr("out of date"), "stale")), m_export(new QPushButton(tr("Export…"))) {
    m_empty->setObjectName("empty");
    m_empty->setMargin(24);
    // So that a script's error can be copied.
    m_empty->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_empty->setFocusPolicy(Qt::NoFocus);
    m_pages->addWidget(m_empty);
    m_staleMark->setObjectName("stale");
    m_staleMark->setToolTip(
        tr("The workload has been edited since this session. Press Run to measure it as it is now."));
    m_export->setObjectName("export");
    m_export->setProperty("role", "quiet");
    m_export->setToolTip(tr("Save this view as PNG, SVG or PDF, or its data as CSV"));
    auto* row = new QHBoxLayout(m_controls);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(6);
    row->addLayout(m_ownControls);
    row->addStretch();
    row->addWidget(m_staleMark, 0, Qt::AlignVCenter);
    row->addWidget(m_export);
    markStaleness();

    connect(m_export, &QPushButton::clicked, this, &ResultView::exportWanted);
    connect(&results, &Results::pointChanged, this, &ResultView::refresh);
    connect(&document, &Document::changed, this, &ResultView::markStaleness);
    connect(&document, &Document::selectionChanged, this, [this] {
        if (isVisible() && m_pages->currentWidget() != m_empty) {
            markSelection();
        } else {
            m_isBehind = true;
        }
    });
}

void ResultView::setContent(QWidget* content) {
    m_pages->addWidget(content);
    setFocusProxy(content);
}

void ResultView::addControl(QWidget* control) {
    QLayoutItem* last = m_ownControls->itemAt(m_ownControls->count() - 1);
    m_ownControls->addWidget(control);
    // Tab goes along the strip, however late a control is made.
    if (last != nullptr) {
        setTabOrder(last->widget(), control);
    }
    setTabOrder(control, m_export);
}

QComboBox* ResultView::addList(const QString& name, const QString& meaning) {
    auto* list = new CompactList;
    list->setObjectName(name);
    list->setAccessibleName(meaning);
    list->setToolTip(plainToolTip(meaning));
    addControl(list);
    // Queued, so that the view's own handlers of the signal come first.
    connect(list, &QComboBox::activated, this, &ResultView::refresh, Qt::QueuedConnection);
    return list;
}

void ResultView::choose(const QString& list, const QString& entry) {
    refreshNow();
    QStringList known;
    QWidget* named = nullptr;
    // The strip is not always a child of the view, and a list may stand in the content.
    for (QWidget* control : m_controls->findChildren<QWidget*>() + findChildren<QWidget*>()) {
        const QString name = control->objectName();
        if (isChoosable(*control) && !name.isEmpty()) {
            known += name;
            named = name == list || (named == nullptr && name == "fixed " + list) ? control : named;
        }
    }
    if (named == nullptr) {
        known.removeDuplicates();
        throw InputError(tr("this view has no list '%1'; it has %2").arg(list, known.join(", ")).toStdString());
    }
    if (!pick(*named, entry)) {
        const QStringList entries = entriesOf(*named);
        throw InputError(tr("'%1' cannot be '%2'; choose from %3")
                             .arg(list, entry, entries.join(entries.filter(",").isEmpty() ? ", " : "; "))
                             .toStdString());
    }
}

bool ResultView::isEmpty() const {
    return !m_empty->text().isEmpty();
}

void ResultView::refresh() {
    m_isBehind = true;
    if (isVisible()) {
        refreshNow();
    }
}

void ResultView::refreshNow() {
    m_isBehind = false;
    m_hasFailed = false;
    QString whyEmpty;
    try {
        whyEmpty = present();
    } catch (const Error& error) {
        whyEmpty = toQt(error.what());
        m_hasFailed = dynamic_cast<const InputError*>(&error) == nullptr;
    }
    m_empty->setText(whyEmpty);
    m_pages->setCurrentIndex(whyEmpty.isEmpty() ? 1 : 0);
    // A hidden widget cannot take the focus.
    setFocusProxy(m_pages->currentWidget());
    m_export->setEnabled(whyEmpty.isEmpty());
    markStaleness();
}

void ResultView::markStaleness() {
    if (isVisible() || m_results.session() == nullptr) {
        const Session* session = m_results.session();
        const Workload& workload = m_document.workload();
        m_staleMark->setVisible(session != nullptr && !showsTrace() &&
                                (!m_results.describes(workload) || session->workload.sweep != workload.sweep));
    }
}

void ResultView::prepareExport() {
    refreshNow();
    if (m_hasFailed) {
        throw RunError(m_empty->text().toStdString());
    }
    if (isEmpty()) {
        throw InputError("there is nothing to export. " + m_empty->text().toStdString());
    }
}

QString ResultView::exportHeading(bool withPoint) const {
    const Session& session = *m_results.session();
    QStringList parts{toQt(showsTrace() ? session.summary.name : session.workload.name),
                      tr("session %1").arg(static_cast<qint64>(session.summary.id))};
    if (const Point* point = m_results.point(); point != nullptr && withPoint) {
        parts += toQt(pointCaption(session, *point));
    }
    parts.removeAll({});
    return parts.join(" · ");
}

QString ResultView::conditions() const {
    return toQt(conditionsOf(*m_results.session()));
}

bool ResultView::isMarked(const OpKey& op) const {
    if (showsTrace()) {
        return m_document.isOpSelected(op) || m_document.isOpSelected({op.node, op.node});
    }
    const auto isSelectedMember = [&](const OpRecord& member) {
        return fusedKernelOwner(member) == op.node && m_document.isOpSelected({member.node, member.op});
    };
    return m_document.isOpSelected(op) || (op.op == "fused" && std::ranges::any_of(m_results.ops(), isSelectedMember));
}

QString ResultView::whyNoPoint(const QString& purpose) const {
    const Session* session = m_results.session();
    const Point* point = m_results.point();
    if (session == nullptr) {
        return tr("Press Run to %1, or open one of the Sessions.").arg(purpose);
    }
    if (point == nullptr) {
        return session->summary.status == SessionStatus::Running
                   ? tr("Measuring. Points appear as they are stored.")
                   : tr("This session ended before its first point. Press Run to measure it.");
    }
    return point->status == PointStatus::Ok
               ? QString()
               : tr("%1: %2\nChoose another point.").arg(toQt(statusName(point->status)), toQt(point->reason));
}

bool ResultView::showsTrace() const {
    return m_results.session() != nullptr && isTrace(*m_results.session());
}

QString ResultView::traceLacks(const QString& what) {
    return tr("An imported trace has no workload, and so no %1. See it in Timeline, Breakdown and Placement.")
        .arg(what);
}

void ResultView::showEvent(QShowEvent* /*event*/) {
    if (m_isBehind) {
        refreshNow();
    }
    markStaleness();
}

void ResultView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && m_document.hasSelection()) {
        m_document.select({});
    } else {
        QWidget::keyPressEvent(event);
    }
}

void ResultView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        m_isBehind = true;
        QMetaObject::invokeMethod(this, &ResultView::refresh, Qt::QueuedConnection);
    }
}

} // namespace opscope::views
