#include "views/library/node_palette.h"

#include "kernels/ops/op_table.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QScreen>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr QSize kPopUpSize(260, 360);
constexpr int kRowHeight = 26;
constexpr int kSummaryHeight = 56;

class OpList : public QListWidget {
protected:
    QStringList mimeTypes() const override { return {kOpMimeType}; }
    QMimeData* mimeData(const QList<QListWidgetItem*>& dragged) const override {
        auto* payload = new QMimeData;
        payload->setData(kOpMimeType, dragged.front()->text().toUtf8());
        return payload;
    }
};

/// Lower is better; the worst is no match.
constexpr int kNoMatch = 4;

int matchRank(const OpDef& op, const QString& search) {
    const QString name = toQt(op.name);
    // "batch" finds data.batch first, and "map" finds data.map next to map.
    for (const QString& each : {name, name.section('.', -1)}) {
        if (each.startsWith(search, Qt::CaseInsensitive)) {
            return each.size() == search.size() ? 0 : 1;
        }
    }
    if (name.contains(search, Qt::CaseInsensitive)) {
        return 2;
    }
    return (toQt(op.category) + " " + toQt(op.summary)).contains(search, Qt::CaseInsensitive) ? 3 : kNoMatch;
}

/// Data, formulas and control come first, as nearly every workload is made of them, and streams next.
int prominence(const OpDef& op) {
    if (op.kind == OpKind::Source || op.kind == OpKind::Expression || op.kind == OpKind::Control) {
        return 0;
    }
    return op.kind == OpKind::Stage || op.kind == OpKind::Sink ? 1 : 2;
}

std::vector<const OpDef*> opsToList(std::vector<const OpDef*> ops, const QString& search) {
    std::erase_if(ops, [&](const OpDef* op) { return matchRank(*op, search) == kNoMatch; });
    if (!search.isEmpty()) {
        std::ranges::stable_sort(ops, {}, [&](const OpDef* op) { return matchRank(*op, search); });
        return ops;
    }
    std::ranges::stable_sort(ops, {}, [](const OpDef* op) { return prominence(*op); });
    const std::vector<const OpDef*> byProminence = ops;
    std::ranges::stable_sort(ops, {}, [&](const OpDef* op) {
        return std::ranges::find(byProminence, op->category, &OpDef::category) - byProminence.begin();
    });
    return ops;
}

} // namespace

NodePalette::NodePalette(QWidget* parent) : QFrame(parent), m_search(new QLineEdit), m_list(new OpList) {
    m_search->setPlaceholderText(tr("Search"));
    m_search->setAccessibleName(tr("Search for an op"));
    m_list->setAccessibleName(tr("Ops"));
    m_list->setDragDropMode(QAbstractItemView::DragOnly);
    m_list->setDropIndicatorShown(false);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setFocusProxy(m_search);
    setFocusProxy(m_search);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 8, 8, 4);
    column->addWidget(m_search);
    column->addWidget(m_list, 1);
    QLabel* summary = plainLabel(tr("Double-click an op, or drag it to the canvas."), "muted");
    summary->setObjectName("opSummary");
    summary->setWordWrap(true);
    summary->setAlignment(Qt::AlignTop);
    summary->setFixedHeight(kSummaryHeight);
    column->addWidget(summary);

    connect(m_list, &QListWidget::currentTextChanged, summary, [summary](const QString& name) {
        const OpDef* op = findOp(name.toStdString());
        summary->setText(op == nullptr ? QString() : toQt(op->summary));
    });
    connect(m_search, &QLineEdit::textChanged, this, &NodePalette::fill);
    connect(m_search, &QLineEdit::returnPressed, this, [this] { choose(m_list->currentItem()); });
    connect(m_list, &QListWidget::itemDoubleClicked, this, &NodePalette::choose);
    for (const OpDef& op : opTable()) {
        if (op.isDrawable()) {
            m_ops.push_back(&op);
        }
    }
    fill();
}

void NodePalette::narrowTo(std::vector<const OpDef*> ops, const QString& why) {
    m_ops = std::move(ops);
    m_search->setPlaceholderText(why);
    fill();
    m_list->setCurrentRow(1);
}

void NodePalette::search(const QString& text) {
    m_search->setText(text);
}

NodePalette* NodePalette::popUp(QWidget* parent, QPoint globalPoint) {
    auto* popup = new NodePalette(parent);
    popup->setObjectName("quickAdd");
    popup->setWindowFlags(Qt::Popup);
    popup->setAttribute(Qt::WA_DeleteOnClose);
    connect(popup->m_list, &QListWidget::itemClicked, popup, &NodePalette::choose);
    connect(popup, &NodePalette::chosen, popup, &QWidget::close);
    const QRect room = parent->screen()->availableGeometry();
    popup->setGeometry({QPoint(std::min(globalPoint.x(), room.right() - kPopUpSize.width()),
                               std::min(globalPoint.y(), room.bottom() - kPopUpSize.height())),
                        kPopUpSize});
    popup->m_list->setDragEnabled(false);
    popup->m_list->setCurrentRow(1);
    popup->show();
    popup->setFocus();
    return popup;
}

void NodePalette::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down) {
        QFrame::keyPressEvent(event);
        return;
    }
    const int step = event->key() == Qt::Key_Up ? -1 : 1;
    for (int row = m_list->currentRow() + step; m_list->item(row) != nullptr; row += step) {
        if (m_list->item(row)->flags().testFlag(Qt::ItemIsEnabled)) {
            m_list->setCurrentRow(row);
            break;
        }
    }
}

void NodePalette::fill() {
    const QString search = m_search->text().trimmed();
    m_list->clear();
    std::string_view category;
    for (const OpDef* op : opsToList(m_ops, search)) {
        if (search.isEmpty() && std::exchange(category, op->category) != op->category) {
            addHeading(*m_list, toQt(category));
        }
        m_list->addItem(toQt(op->name));
        // Qt lays out a list that is not in sight yet without the style sheet's padding.
        m_list->item(m_list->count() - 1)->setSizeHint({0, kRowHeight});
        m_list->item(m_list->count() - 1)->setToolTip(plainToolTip(toQt(op->summary)));
    }
    if (m_list->count() == 0) {
        addHeading(*m_list, tr("No op matches"));
    } else if (!search.isEmpty()) {
        m_list->setCurrentRow(0);
    }
}

void NodePalette::choose(const QListWidgetItem* item) {
    if (item != nullptr && item->flags().testFlag(Qt::ItemIsEnabled)) {
        emit chosen(item->text());
    }
}

void addHeading(QListWidget& list, const QString& text) {
    auto* heading = new QListWidgetItem(text.toUpper());
    heading->setFlags(Qt::NoItemFlags);
    heading->setFont(textFont(10, QFont::DemiBold));
    heading->setForeground(colours().muted);
    heading->setTextAlignment(Qt::AlignLeft | Qt::AlignBottom);
    heading->setSizeHint({0, list.count() == 0 ? 26 : 38});
    list.addItem(heading);
}

} // namespace opscope::views
