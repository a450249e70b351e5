#include "views/code/code_view.h"

#include "engine/analysis/code_text.h"
#include "engine/errors.h"
#include "engine/frameworks/ways.h"
#include "engine/measure/point_names.h"
#include "engine/platform/files.h"
#include "views/code/code_export.h"
#include "views/code/code_pane.h"
#include "views/code/script_listings.h"
#include "views/results/choices.h"
#include "views/results/point_chooser.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolTip>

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
    : ResultView(document, results), m_pane(new CodePane), m_summary(plainLabel({}, "muted")), m_find(new QLineEdit),
      m_copy(quietButton("copy code", tr("Copy"), tr("Copy all of this listing"))),
      m_save(quietButton("save script", tr("Save…"), tr("Save this script as a .py file"))) {
    addSources();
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
    head->addWidget(m_copy);
    head->addWidget(m_save);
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
    connect(m_copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(toQt(shown().text));
        QToolTip::showText(m_copy->mapToGlobal(m_copy->rect().bottomLeft()), tr("Copied"));
    });
    connect(m_save, &QPushButton::clicked, this, &CodeView::saveScript);
    connect(m_find, &QLineEdit::textChanged, m_pane, &CodePane::search);
    connect(m_pane, &CodePane::matchesChanged, matches, &QLabel::setText);
    connect(m_pane, &CodePane::findWanted, this, [this] {
        m_find->setFocus();
        m_find->selectAll();
    });
    connect(m_pane, &CodePane::nodeChosen, this,
            [&document](const QString& path) { document.select({path.toStdString()}); });
}

void CodeView::addSources() {
    m_source = addList("source", tr("The code that the selected point ran, or the open workload as a Python script"));
    std::vector<ListEntry> entries{{tr("As measured"), "point", tr("What the selected point ran")}};
    for (const FrameworkInfo& info : frameworks()) {
        entries.push_back({tr("In %1").arg(toQt(info.title)), toQt(info.name),
                           tr("The open workload as a script. It needs no run.")});
    }
    offer(*m_source, entries, "point");
    m_points = new PointChooser(results());
    addControl(m_points);
    m_ways = addList("way", tr("The way of writing the workload"));
    m_ways->hide();
    connect(m_ways, &QComboBox::activated, this, [this] { m_wantedWay = chosen(*m_ways); });
    connect(&results(), &Results::pointChanged, this, &CodeView::followPoint);
    connect(&document(), &Document::replaced, this, [this] { m_wantedWay.clear(); });
    connect(&document(), &Document::changed, this, [this] {
        if (showsScript()) {
            refresh();
        }
    });
}

bool CodeView::showsScript() const {
    return m_source->currentIndex() > 0;
}

/// Choosing a point asks for its code. The default point, which moves during a run, does not.
void CodeView::followPoint() {
    if (results().isPointChosen() && std::exchange(m_followedPoint, results().point()->id) != results().point()->id &&
        showsScript()) {
        m_source->setCurrentIndex(0);
        refresh();
    }
}

QString CodeView::present() {
    m_points->setVisible(!showsScript());
    m_ways->setVisible(showsScript() && m_ways->count() > 0);
    if (showsScript()) {
        m_list->hide();
    }
    m_pane->setAccessibleName(showsScript() ? tr("Script of the open workload") : tr("Code of the selected point"));
    if (QString reason = showsScript() ? presentScript() : presentPoint(); !reason.isEmpty()) {
        return reason;
    }
    m_save->setVisible(shown().language == CodeLanguage::Python);
    m_pane->present(shown());
    markSelection();
    return {};
}

QString CodeView::presentScript() {
    if (document().workload().graph.nodes.empty()) {
        return tr("There is nothing to write as a script yet. Double-click the canvas to add a node.");
    }
    WrittenScript script = writtenScript(document().workload(), chosen(*m_source), m_wantedWay);
    offer(*m_ways, script.ways, script.way);
    m_ways->show();
    m_listings = {std::move(script.listing)};
    m_shown = 0;
    m_summary->setText(toQt(shown().summary) + tr(" It follows the workload and its parameters as you edit them."));
    return script.whyNot;
}

QString CodeView::presentPoint() {
    const QString reason = showsTrace()
                               ? traceLacks(tr("plan or code"))
                               : whyNoPoint(tr("see the plan after each pass, and the kernels that are generated"));
    m_listings = reason.isEmpty() ? results().reader().code(results().point()->id) : std::vector<CodeListing>();
    const Point* point = results().point();
    m_list->setVisible(!m_listings.empty() && !runsInPython(*point));
    if (results().session() == nullptr) {
        return reason + tr("\nFor the workload as a Python script, choose a framework in the list above.");
    }
    if (reason.isEmpty() && runsInPython(*point) && findWay(point->strategy) == nullptr) {
        return tr("%1 is your own function. A session keeps neither its code nor the name of its file.")
            .arg(toQt(point->strategy));
    }
    if (m_listings.empty()) {
        return reason.isEmpty() ? tr("This point was stored without its code. Press Run to record it.") : reason;
    }
    const auto wanted = std::ranges::find(m_listings, m_wanted, &CodeListing::name);
    m_shown =
        wanted == m_listings.end() ? finalPlanOf(m_listings) : static_cast<std::size_t>(wanted - m_listings.begin());
    offer(*m_list, entriesFor(m_listings), toQt(shown().name));
    m_summary->setText(toQt(shown().summary) +
                       (isUnchanged(m_listings, m_shown) ? tr(" It changed nothing here.") : ""));
    return {};
}

void CodeView::saveScript() {
    // A run may move the selection while the dialog is open.
    const CodeListing script = shown();
    QFileDialog dialog(window(), tr("Save the script"), {}, tr("Python (*.py)"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("py");
    // Not the framework's name alone, which would hide the package from its own import.
    dialog.selectFile(toQt(script.title).replace('/', '_') + ".py");
    try {
        if (dialog.exec() == QDialog::Accepted) {
            writeFileAtomically(dialog.selectedFiles().front().toStdString(), script.text);
        }
    } catch (const Error& error) {
        emit document().refused(tr("Cannot save the script: %1").arg(toQt(error.what())));
    }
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
    exportListing(showsScript() ? toQt(document().workload().name) : exportHeading(true), shown(),
                  m_pane->markedLines(), path);
}

CsvTable CodeView::tableOfData() {
    return codeTable(m_listings);
}

} // namespace opscope::views
