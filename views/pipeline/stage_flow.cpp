#include "views/pipeline/stage_flow.h"

#include "engine/measure/units.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kLeastCardWidth = 112;
constexpr int kMostCardWidth = 190;
constexpr int kCardHeight = 78;
constexpr int kGap = 18;
/// Above each card, for the bottleneck's tag.
constexpr int kTagRoom = 10;
constexpr int kInset = 8;
constexpr int kVerdictFlags = static_cast<int>(Qt::AlignLeft | Qt::AlignTop) | Qt::TextWordWrap;

QFont verdictFont() {
    return textFont(12, QFont::Medium);
}

void paintBar(QPainter& painter, const QRectF& bar, std::initializer_list<std::pair<double, QColor>> parts) {
    painter.fillRect(bar, colours().faint);
    double left = bar.left();
    for (const auto& [share, colour] : parts) {
        painter.fillRect(QRectF(left, bar.top(), share * bar.width(), bar.height()), colour);
        left += share * bar.width();
    }
}

void paintArrow(QPainter& painter, QPointF from) {
    const QPointF tip = from + QPointF(kGap - 3, 0);
    painter.setPen(QPen(colours().muted, 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawLine(from + QPointF(3, 0), tip);
    painter.drawPolyline(QPolygonF({tip + QPointF(-4, -4), tip, tip + QPointF(-4, 4)}));
}

void paintTag(QPainter& painter, const QRectF& card) {
    const QRectF tag(card.left() + kInset, card.top() - 8, 72, 14);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours().danger);
    painter.drawRoundedRect(tag, 7, 7);
    drawLine(painter, tag, QObject::tr("bottleneck"), textFont(10, QFont::DemiBold), colours().paper, Qt::AlignHCenter);
}

/// On the right goes `full` if it fits beside the left text, and else `brief`.
void paintPair(QPainter& painter, const QRectF& line, const QString& left, const QFont& font, const QString& full,
               const QString& brief) {
    const QFont small = textFont(11);
    const double room = line.width() - QFontMetricsF(font).horizontalAdvance(left) - 6;
    const QString& right = QFontMetricsF(small).horizontalAdvance(full) <= room ? full : brief;
    const double used = drawLine(painter, line, right, small, colours().muted, Qt::AlignRight);
    drawLine(painter, line.adjusted(0, 0, -used - 2, 0), left, font, colours().text);
}

QString describe(const StageRow& row) {
    const StageProfile& stage = row.stage;
    const auto part = [](double ns, double share) { return durationText(ns) + " (" + percentText(share) + ")"; };
    QStringList lines{
        toQt(stage.node + " · " + stage.op),
        QObject::tr("Elements: %1, by %2")
            .arg(toQt(groupedDigits(stage.elements)),
                 stage.workers == 1 ? QObject::tr("one worker") : QObject::tr("%1 workers").arg(stage.workers)),
        QObject::tr("Throughput: %1, over the whole call").arg(toQt(formatRate(row.throughput))),
        QObject::tr("Alone: %1, if it never had to wait").arg(toQt(formatRate(row.rateAlone))),
        QObject::tr("Own: %1, in its body or its reading").arg(part(stage.ownNs, row.ownShare)),
        QObject::tr("Starved: %1, waiting for an element").arg(part(stage.starvedNs, row.starvedShare)),
        QObject::tr("Blocked: %1, waiting for room in its queue").arg(part(stage.blockedNs, row.blockedShare))};
    if (row.queueShare) {
        lines += QObject::tr("Queue fill: %1, as its consumer found it on average").arg(toQt(formatQueue(stage)));
    }
    if (const std::string shares = formatShares(stage); !shares.empty()) {
        lines += QObject::tr("Elements by worker: %1").arg(toQt(shares));
    }
    if (stage.workers > 1) {
        lines += QObject::tr("Times are summed over its workers.");
    }
    if (row.depth > 0) {
        lines += QObject::tr("It runs in the body of the stage that follows.");
    }
    return lines.join('\n');
}

} // namespace

StageFlow::StageFlow() : PaintedPlot("stages", tr("Stages of the pipeline")) {}

void StageFlow::present(const PipelineReport& report) {
    m_rows = report.stages;
    m_verdict = toQt(report.verdict);
    QStringList description{m_verdict};
    std::ranges::transform(m_rows, std::back_inserter(description), describe);
    setAccessibleDescription(description.join("\n\n"));
    updateGeometry();
    update();
}

void StageFlow::markNodes(std::set<std::string> nodes) {
    m_marked = std::move(nodes);
    const auto isMarked = [this](const StageRow& row) { return m_marked.contains(row.stage.node); };
    if (m_current >= m_rows.size() || !isMarked(m_rows[m_current])) {
        m_current = static_cast<std::size_t>(std::ranges::find_if(m_rows, isMarked) - m_rows.begin());
    }
    update();
}

/// Rows are as even as may be.
int StageFlow::columnsAt(int width) const {
    const int count = std::max(static_cast<int>(m_rows.size()), 1);
    const int most = std::max(width / (kLeastCardWidth + kGap), 1);
    const int rows = (count + most - 1) / most;
    return (count + rows - 1) / rows;
}

int StageFlow::verdictHeightAt(int width) const {
    return QFontMetrics(verdictFont()).boundingRect(QRect(0, 0, width, 0), kVerdictFlags, m_verdict).height() + 2;
}

int StageFlow::heightForWidth(int width) const {
    const int rows = (static_cast<int>(m_rows.size()) + columnsAt(width) - 1) / columnsAt(width);
    return verdictHeightAt(width) + (rows * (kCardHeight + kTagRoom)) + 2;
}

QRectF StageFlow::cardOf(std::size_t place) const {
    const int columns = columnsAt(width());
    // Where rows wrap, the last card of a row has an arrow too.
    const int room = width() - 2 + (std::ssize(m_rows) > columns ? 0 : kGap);
    const int pitch = std::min(room / columns, kMostCardWidth + kGap);
    const auto [row, column] = std::div(static_cast<int>(place), columns);
    return QRectF(QRect(1 + (column * pitch), verdictHeightAt(width()) + kTagRoom + (row * (kCardHeight + kTagRoom)),
                        pitch - kGap, kCardHeight));
}

const StageRow* StageFlow::rowAt(QPointF position) const {
    for (std::size_t place = 0; place < m_rows.size(); ++place) {
        if (cardOf(place).contains(position)) {
            return &m_rows[place];
        }
    }
    return nullptr;
}

QString StageFlow::toolTipAt(QPointF position) const {
    if (const StageRow* row = rowAt(position)) {
        return describe(*row);
    }
    return position.y() < verdictHeightAt(width()) ? tr("The bottleneck is the stage with the most own time per "
                                                        "worker, if it is clearly ahead of the rest.")
                                                   : QString();
}

void StageFlow::paintCard(QPainter& painter, std::size_t place) const {
    const StageRow& row = m_rows[place];
    const StageProfile& stage = row.stage;
    const QRectF card = cardOf(place);
    const bool isMarked = m_marked.contains(stage.node);
    const QColor plainEdge = isMarked ? colours().accent : colours().cardBorder;
    painter.setPen(QPen(row.isBottleneck ? colours().danger : plainEdge, row.isBottleneck || isMarked ? 1.6 : 1,
                        row.depth > 0 ? Qt::DashLine : Qt::SolidLine));
    painter.setBrush(isMarked ? colours().tint : colours().paper);
    painter.drawRoundedRect(card.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);

    const QColor colour = numberedColour(place);
    QRectF line(card.left() + kInset, card.top() + 7, card.width() - (2 * kInset), 16);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRoundedRect(QRectF(line.left(), line.center().y() - 4, 8, 8), 2, 2);
    const QString workers = stage.workers > 1 ? QString(" ×%1").arg(stage.workers) : QString();
    paintPair(painter, line.adjusted(12, 0, 0, 0), toQt(stage.node).section('/', -1), textFont(12, QFont::DemiBold),
              toQt(stage.op).section('.', -1) + workers, workers);
    line.translate(0, 18);
    // As in the branch that was not taken. It feeds nothing, so it has no arrow.
    if (stage.elements == 0 && stage.ownNs == 0) {
        drawLine(painter, line, tr("did not run"), textFont(11), colours().muted);
        return;
    }
    const QString own = percentText(row.ownShare);
    paintPair(painter, line, toQt(formatRate(row.throughput)), textFont(13, QFont::Medium), tr("%1 own").arg(own), own);
    paintBar(painter, QRectF(line.left(), line.bottom() + 4, line.width(), 8),
             {{row.ownShare, colour}, {row.starvedShare, colours().starved}, {row.blockedShare, colours().blocked}});
    line.translate(0, 32);
    if (row.queueShare) {
        const double used =
            drawLine(painter, line, tr("queue %1").arg(toQt(formatQueue(stage))), textFont(10), colours().muted) + 6;
        const QRectF gauge(line.left() + used, line.center().y() - 3, std::max(line.width() - used, 0.0), 6);
        paintBar(painter, gauge, {{*row.queueShare, colours().muted}});
    } else {
        drawLine(painter, line,
                 stage.elements == 1 ? tr("1 element") : tr("%1 elements").arg(toQt(groupedDigits(stage.elements))),
                 textFont(10), colours().muted);
    }
    if (stage.consumer >= 0) {
        paintArrow(painter, {card.right(), card.center().y()});
    }
    if (row.isBottleneck) {
        paintTag(painter, card);
    }
}

void StageFlow::paint(QPainter& painter) const {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(verdictFont());
    painter.setPen(std::ranges::any_of(m_rows, &StageRow::isBottleneck) ? colours().text : colours().muted);
    painter.drawText(rect(), kVerdictFlags, m_verdict);
    for (std::size_t place = 0; place < m_rows.size(); ++place) {
        paintCard(painter, place);
    }
}

void StageFlow::mousePressEvent(QMouseEvent* event) {
    if (const StageRow* row = rowAt(event->position())) {
        m_current = static_cast<std::size_t>(row - m_rows.data());
        emit nodeChosen(toQt(row->stage.node));
    }
}

void StageFlow::keyPressEvent(QKeyEvent* event) {
    if (m_rows.empty() || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right)) {
        QWidget::keyPressEvent(event);
        return;
    }
    const std::size_t step = event->key() == Qt::Key_Right ? 1 : m_rows.size() - 1;
    m_current = m_current >= m_rows.size() ? 0 : (m_current + step) % m_rows.size();
    emit nodeChosen(toQt(m_rows[m_current].stage.node));
}

} // namespace opscope::views
