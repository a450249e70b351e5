#include "views/findings/findings_view.h"

#include "engine/analysis/point_text.h"
#include "engine/edit/paths.h"
#include "engine/traces/traced_names.h"
#include "views/findings/share_bar.h"
#include "views/findings/trial_card.h"
#include "views/results/choices.h"
#include "views/results/compact_list.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>

namespace opscope::views {
namespace {

constexpr int kWidestNode = 96;
constexpr int kWidestPoint = 232;
/// The property of a card that holds its node.
constexpr const char* kNode = "node";

} // namespace

FindingsView::FindingsView(Document& document, Results& results)
    : ResultView(document, results), m_choices(new QWidget), m_scope(new CompactList), m_calls(new QLineEdit),
      m_scroller(new QScrollArea), m_trial(new TrialCard), m_lead(wrappedLabel("findings lead", {}, "muted")),
      m_cards(new QVBoxLayout) {
    // It is in sight beside another view, which has parts of the same names.
    for (const QString name : {"empty", "stale", "export"}) {
        findChild<QWidget*>(name)->setObjectName(name + " findings");
    }
    m_scope->setObjectName("scope");
    m_scope->setAccessibleName(tr("The points to explain"));
    offer(*m_scope,
          {{tr("This point"), "point", tr("The point that is selected in the views")},
           {tr("All series"), "all", tr("The largest point of each series")}},
          "point");
    m_calls->setObjectName("calls");
    m_calls->setAccessibleName(tr("Number of calls"));
    m_calls->setPlaceholderText(tr("Number of calls"));
    m_calls->setToolTip(plainToolTip(tr("How often you would call the workload. Compiling is weighed against that.")));
    auto* row = new QHBoxLayout(m_choices);
    row->setContentsMargins(10, 2, 10, 4);
    row->addWidget(m_scope);
    row->addWidget(m_calls, 1);

    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(10, 2, 10, 10);
    column->addWidget(m_trial);
    column->addWidget(m_lead);
    column->addLayout(m_cards);
    column->addStretch();
    m_scroller->setObjectName("findings");
    m_scroller->setAccessibleName(tr("Findings"));
    m_scroller->setWidgetResizable(true);
    m_scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroller->setWidget(page);

    auto* content = new QWidget;
    auto* whole = new QVBoxLayout(content);
    whole->setContentsMargins(0, 0, 0, 0);
    whole->setSpacing(0);
    whole->addWidget(m_choices);
    whole->addWidget(m_scroller, 1);
    content->setFocusProxy(m_scroller);
    content->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setContent(content);
    setTabOrder(m_scope, m_calls);
    setTabOrder(m_calls, m_scroller);

    connect(m_scope, &QComboBox::activated, this, &FindingsView::refresh, Qt::QueuedConnection);
    connect(m_calls, &QLineEdit::textEdited, this, &FindingsView::refresh);
    connect(&document, &Document::changed, this, &FindingsView::refresh);
    connect(m_trial, &TrialCard::openChanged, this, [this] {
        refresh();
        m_scroller->verticalScrollBar()->setValue(0);
        if (isAncestorOf(window()->focusWidget())) {
            m_scroller->setFocus();
        }
    });
}

void FindingsView::setRunning(bool isRunning) {
    m_isRunning = isRunning;
    refresh();
}

bool FindingsView::showsAllSeries() const {
    return chosen(*m_scope) == "all";
}

std::optional<double> FindingsView::calls() const {
    static const QRegularExpression s_separators("[ ,_]");
    const int count = m_calls->text().remove(s_separators).toInt();
    return count > 0 ? std::optional<double>(count) : std::nullopt;
}

QString FindingsView::gather() {
    m_sheet = {};
    const Point* point = results().point();
    if (point != nullptr) {
        const Session& session = *results().session();
        m_sheet = sheetOf(results().reader(), session,
                          showsAllSeries() && !showsTrace() ? pointsToExplain(session) : std::vector{point}, {calls()});
    }
    if (!showsTrace()) {
        m_sheet.warnings = warningsAbout(document().workload());
    }
    if (results().session() == nullptr) {
        return tr("Press Run to see what the time goes to.");
    }
    return point == nullptr ? whyNoPoint({}) : QString();
}

QString FindingsView::present() {
    QString whyNone = gather();
    if (!whyNone.isEmpty() && m_sheet.warnings.empty() && !m_trial->isOpen()) {
        return whyNone;
    }
    QStringList lead{whyNone};
    if (const Point* point = results().point(); point != nullptr && (showsTrace() || !showsAllSeries())) {
        lead = {toQt(showsTrace() ? results().session()->summary.name : pointCaption(*results().session(), *point)) +
                (point->timeNs ? " · " + durationText(point->timeNs->value) : "")};
    } else if (point != nullptr) {
        lead = {pointsToExplain(*results().session()).empty() ? tr("No point has a time.")
                                                              : tr("The largest point of each series")};
    }
    if (!m_calls->text().trimmed().isEmpty() && !calls()) {
        lead += tr("The number of calls is left out, as it is no whole number from 1 to 2 billion.");
    }
    m_lead->setText(lead.join('\n'));
    m_choices->setVisible(whyNone.isEmpty() && !showsTrace());
    if (const QString now = fingerprint(); std::exchange(m_shownFingerprint, now) != now) {
        layOutCards();
    }
    markSelection();
    return {};
}

QString FindingsView::fingerprint() const {
    const Session* session = results().session();
    QStringList parts{toQt(findingsTable(m_sheet).text()), chosen(*m_scope), m_isRunning ? "running" : "",
                      session != nullptr ? toQt(statusName(session->summary.status)) : ""};
    for (const FindingsSheet::Entry& entry : m_sheet.entries) {
        parts += findNode(document().workload(), entry.finding.node) != nullptr ? "drawn" : "";
    }
    return parts.join('\n');
}

void FindingsView::layOutCards() {
    const QWidget* focus = window()->focusWidget();
    if (focus != nullptr && m_scroller->isAncestorOf(focus) && !m_trial->isAncestorOf(focus)) {
        m_scroller->setFocus();
    }
    while (const std::unique_ptr<QLayoutItem> item{m_cards->takeAt(0)}) {
        // One of its buttons may be what asked for this.
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (const Warning& warning : m_sheet.warnings) {
        addWarning(warning);
    }
    // For a single point, that its work bounds it matters more than a cause without a share.
    const auto addRemarks = [this] {
        for (const FindingsSheet::Remark& remark : m_sheet.remarks) {
            addRemark(remark);
        }
    };
    if (!showsAllSeries()) {
        addRemarks();
    }
    for (int rank = 1; const FindingsSheet::Entry& entry : m_sheet.entries) {
        addFinding(entry, rank++);
    }
    if (showsAllSeries()) {
        addRemarks();
    }
    // Tab goes down the cards, however late they are made.
    QWidget* last = m_scroller;
    for (QPushButton* button : m_scroller->findChildren<QPushButton*>()) {
        setTabOrder(std::exchange(last, button), button);
    }
}

void FindingsView::addHeadline(Card& card, const QString& text, const std::string& node) {
    auto* row = new QHBoxLayout;
    row->addWidget(wrappedLabel("headline", text, "cardTitle"), 1);
    if (!node.empty()) {
        const QString name = toQt(showsTrace() ? shortOpName(node) : node);
        QPushButton* link = linkButton("node " + toQt(node), name, tr("Select %1").arg(name), kWidestNode);
        link->setProperty("role", "nodeLink");
        link->setEnabled(showsTrace() || findNode(document().workload(), node) != nullptr);
        connect(link, &QPushButton::clicked, this, [this, node] { selectNode(node); });
        row->addWidget(link, 0, Qt::AlignTop);
        card.setProperty(kNode, toQt(node));
    }
    card.column().addLayout(row);
    m_cards->addWidget(&card);
}

void FindingsView::addPointLink(Card& card, PointId point, const QString& caption) {
    if (showsAllSeries() && !showsTrace()) {
        QPushButton* link = linkButton("point link", caption, tr("Select %1").arg(caption), kWidestPoint);
        connect(link, &QPushButton::clicked, this, [this, point] { results().selectPoint(point); });
        card.column().addWidget(link, 0, Qt::AlignLeft);
    }
}

void FindingsView::addWarning(const Warning& warning) {
    auto* card = new Card("warning", "warningCard");
    addHeadline(*card, tr("Warning"), warning.node);
    card->addText("warning text", toQt(warning.text), "fact");
}

void FindingsView::addRemark(const FindingsSheet::Remark& remark) {
    auto* card = new Card("remark", "card");
    addHeadline(*card, tr("No cause to name"), {});
    addPointLink(*card, remark.point, remark.pointCaption);
    card->addText("remark text", remark.text, "fact");
}

void FindingsView::addFinding(const FindingsSheet::Entry& entry, int rank) {
    const Finding& finding = entry.finding;
    auto* card = new Card(QString("finding %1").arg(rank), "card");
    addHeadline(*card, headlineOf(finding), finding.node);
    if (finding.share > 0) {
        card->column().addWidget(
            new ShareBar(finding.share, [strategy = entry.strategy] { return strategyColour(strategy); }, 6));
    }
    addPointLink(*card, finding.point, entry.pointCaption);
    card->addText("evidence", toQt(finding.text), "fact");
    if (finding.remedy) {
        addRemedy(*card, entry, rank);
    }
}

void FindingsView::addRemedy(Card& card, const FindingsSheet::Entry& entry, int rank) {
    const QString advice = toQt(entry.finding.remedy.value_or(Remedy()).text);
    card.addText("remedy", tr("Try: %1.").arg(advice), "remedy");
    // While a session grows, the worker might count its findings otherwise.
    const bool isBusy = m_isRunning || results().session()->summary.status == SessionStatus::Running;
    QPushButton* button = quietButton(QString("apply %1").arg(rank), tr("Apply and re-run"),
                                      isBusy ? tr("Wait for the measuring to end, or stop it")
                                             : tr("Make this change, and measure the point with and without it"));
    button->setProperty("role", "pill");
    button->setAccessibleDescription(advice);
    button->setEnabled(!isBusy);
    connect(button, &QPushButton::clicked, this, [this, entry] {
        QStringList flags{"--point", QString::number(static_cast<qint64>(entry.finding.point)), "--finding",
                          QString::number(entry.number)};
        if (const std::optional<double> count = calls()) {
            flags += {"--calls", QString::number(static_cast<qint64>(*count))};
        }
        emit remedyWanted(entry.finding, flags);
    });
    card.column().addWidget(button, 0, Qt::AlignLeft);
}

void FindingsView::selectNode(const std::string& node) {
    if (showsTrace()) {
        document().selectOp({node, node});
    } else {
        document().select({node});
    }
}

void FindingsView::markSelection() {
    for (int index = 0; index < m_cards->count(); ++index) {
        QWidget& card = *m_cards->itemAt(index)->widget();
        const std::string node = card.property(kNode).toString().toStdString();
        if (!node.empty() && card.objectName() != "warning") {
            const bool isSelected = showsTrace() ? isMarked({node, node}) : document().isSelected(node);
            setRole(card, isSelected ? "markedCard" : "card");
        }
    }
}

void FindingsView::writePicture(const std::filesystem::path& path) {
    const bool hasSession = results().session() != nullptr;
    writeFindingsPicture(m_sheet, hasSession ? exportHeading(false) : toQt(document().workload().name),
                         hasSession ? conditions() : QString(), path);
}

CsvTable FindingsView::tableOfData() {
    return findingsTable(m_sheet);
}

} // namespace opscope::views
