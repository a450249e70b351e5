#include "views/code/code_view.h"

#include "engine/analysis/code_text.h"
#include "views/code/code_export.h"
#include "views/code/code_pane.h"
#include "views/results/choices.h"
#include "views/results/point_chooser.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kFindWidth = 150;

std::vector<ListEntry> entriesFor(const std::vector<CodeListing>& listings) {
    std::vector<ListEntry> entries;
    entries.reserve(listings.size());
    for (const CodeListing& listing : listings) {
        const QString title = toQt(listing.title);
        entries.push_back({isUnchanged(listings, entries.size()) ? QObject::tr("%1 (no change)").arg(title) : title,
                           toQt(listing.name), toQt(listing.summary)});
    }
    return entries;
}

} // namespace

CodeView::CodeView(Document& document, Results& results)
    : ResultView(document, results), m_pane(new CodePane), m_summary(plainLabel({}, "muted")), m_find(new QLineEdit) {
    addControl(new PointChooser(results));
    m_list = addList("listing", tr("The plan after a pass, or the source of a generated kernel"));
    m_summary->setObjectName("listing summary");
    m_summary->setWordWrap(true);
    m_find->setObjectName("find in code");
    m_find->setAccessibleName(tr("Find in the code"));
    m_find->setPlaceholderText(tr("Find"));
    m_find->setToolTip(
        tr("Find in the code (Ctrl+F). Enter goes to the next match, and Shift+Enter to the one before."));
    m_find->setFixedWidth(kFindWidth);
    m_find->installEventFilter(this);
    QLabel* matches = plainLabel({}, "muted");
    matches->setObjectName("matches");

    auto* head = new QHBoxLayout;
    head->setContentsMargins(17, 2, 10, 0);
    head->setSpacing(8);
    head->addWidget(m_summary, 1);
    head->addWidget(matches);
    head->addWidget(m_find);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(2);
    column->addLayout(head);
    column->addWidget(m_pane, 1);
    content->setFocusProxy(m_pane);
    setContent(content);
    setTabOrder(m_pane, m_find);

    connect(m_list, &QComboBox::activated, this, [this] { m_wanted = chosen(*m_list).toStdString(); });
    connect(m_find, &QLineEdit::textChanged, m_pane, &CodePane::search);
    connect(m_pane, &CodePane::matchesChanged, matches, &QLabel::setText);
    connect(m_pane, &CodePane::findWanted, this, [this] {
        m_find->setFocus();
        m_find->selectAll();
    });
    connect(m_pane, &CodePane::nodeChosen, this,
            [&document](const QString& path) { document.select({path.toStdString()}); });
}

QString CodeView::present() {
    const QString reason = showsTrace()
                               ? traceLacks(tr("plan or code"))
                               : whyNoPoint(tr("see the plan after each pass, and the kernels that are generated"));
    m_listings = reason.isEmpty() ? results().reader().code(results().point()->id) : std::vector<CodeListing>();
    m_list->setVisible(!m_listings.empty());
    if (m_listings.empty()) {
        return reason.isEmpty() ? tr("This point was stored without its code. Press Run to record it.") : reason;
    }
    const auto wanted = std::ranges::find(m_listings, m_wanted, &CodeListing::name);
    m_shown =
        wanted == m_listings.end() ? finalPlanOf(m_listings) : static_cast<std::size_t>(wanted - m_listings.begin());
    offer(*m_list, entriesFor(m_listings), toQt(shown().name));
    m_summary->setText(toQt(shown().summary) +
                       (isUnchanged(m_listings, m_shown) ? tr(" It changed nothing here.") : ""));
    m_pane->present(shown());
    markSelection();
    return {};
}

void CodeView::markSelection() {
    const auto isOpSelected = [this](const LineOwner& owner) { return isMarked({owner.node, owner.op}); };
    // An op such as a launch or a fused kernel may have no line here, while its node has.
    if (std::ranges::any_of(shown().owners, isOpSelected)) {
        m_pane->markLines(isOpSelected);
    } else {
        m_pane->markLines([this](const LineOwner& owner) { return document().isSelected(owner.node); });
    }
}

bool CodeView::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::KeyPress) {
        const auto& key = *static_cast<QKeyEvent*>(event);
        const bool isEnter = key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
        if (isEnter || key.key() == Qt::Key_F3) {
            key.modifiers().testFlag(Qt::ShiftModifier) ? m_pane->findPrevious() : m_pane->findNext();
            return true;
        }
        if (key.key() == Qt::Key_Escape) {
            m_pane->setFocus();
            return true;
        }
    }
    return ResultView::eventFilter(watched, event);
}

void CodeView::writePicture(const std::filesystem::path& path) {
    exportListing(exportHeading(true), shown(), m_pane->markedLines(), path);
}

CsvTable CodeView::tableOfData() {
    return codeTable(m_listings);
}

} // namespace opscope::views
