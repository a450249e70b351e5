#include "views/welcome/welcome_page.h"

#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QIcon>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>

namespace opscope::views {
namespace {

constexpr int kWidestPage = 1180;

void addHeading(QBoxLayout& column, const QString& title, const QString& remark) {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(8, 0, 0, 4);
    row->setSpacing(10);
    row->addWidget(plainLabel(title, "title"), 0, Qt::AlignBaseline);
    QLabel* label = plainLabel(remark, "muted");
    label->setMinimumWidth(1);
    row->addWidget(label, 1, Qt::AlignBaseline);
    column.addLayout(row);
}

QBoxLayout* layOutGreeting() {
    auto* icon = new QLabel;
    icon->setPixmap(QIcon(":/icons/opscope.svg").pixmap(52));
    QLabel* purpose = plainLabel(QObject::tr("Is a map, a loop or a pipeline slow because of its work, or because of "
                                             "its overhead? Run one, and Opscope measures it and names the cause."),
                                 "lead");
    purpose->setWordWrap(true);
    auto* words = new QVBoxLayout;
    words->setSpacing(2);
    words->addWidget(plainLabel(QObject::tr("Welcome to Opscope"), "greeting"));
    words->addWidget(purpose);
    auto* row = new QHBoxLayout;
    row->setSpacing(16);
    row->addWidget(icon);
    row->addLayout(words, 1);
    return row;
}

} // namespace

WelcomePage::WelcomePage(const WelcomeOffers& offers, bool showsAtEachStart) {
    setObjectName("welcome");
    setAccessibleName(tr("Welcome page"));
    setWidgetResizable(true);
    auto* templates = new QHBoxLayout;
    templates->setSpacing(14);
    for (const Offer& offer : offers.templates) {
        templates->addWidget(adopt(new Tile(offer.title, offer.detail, offer.sketch), offer), 1);
    }
    auto* lists = new QHBoxLayout;
    lists->setSpacing(14);
    lists->addLayout(layOutLessons(offers.lessons), 2);
    lists->addLayout(layOutWork(offers), 1);

    auto* sheet = new QWidget;
    sheet->setMaximumWidth(kWidestPage);
    auto* column = new QVBoxLayout(sheet);
    column->setContentsMargins(20, 8, 20, 8);
    column->setSpacing(14);
    column->addStretch(1);
    column->addLayout(layOutGreeting());
    column->addLayout(templates);
    column->addLayout(lists);
    column->addLayout(layOutFoot(offers.others, showsAtEachStart));
    column->addStretch(2);
    auto* page = new QWidget;
    auto* centred = new QHBoxLayout(page);
    centred->setContentsMargins(0, 0, 0, 0);
    centred->addStretch();
    centred->addWidget(sheet, 1);
    centred->addStretch();
    setWidget(page);
    QWidget* last = this;
    for (QWidget* stop : m_stops) {
        setTabOrder(std::exchange(last, stop), stop);
    }
}

QAbstractButton* WelcomePage::adopt(QAbstractButton* button, const Offer& offer) {
    button->setObjectName(offer.name);
    // Queued, since most offers close the page.
    connect(button, &QAbstractButton::clicked, this, offer.act, Qt::QueuedConnection);
    m_stops.push_back(button);
    return button;
}

QBoxLayout* WelcomePage::layOutLessons(const std::vector<Offer>& lessons) {
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(0);
    grid->setHorizontalSpacing(14);
    const int rows = static_cast<int>(lessons.size() + 1) / 2;
    for (int index = 0; const Offer& lesson : lessons) {
        auto* tile = new Tile(lesson.title, lesson.detail, Sketch::None, QString::number(index + 1));
        grid->addWidget(adopt(tile, lesson), index % rows, index / rows);
        ++index;
    }
    auto* column = new QVBoxLayout;
    column->setSpacing(0);
    addHeading(*column, tr("Lessons"), tr("Predict, run it on this machine, and read why"));
    column->addLayout(grid);
    column->addStretch();
    return column;
}

QBoxLayout* WelcomePage::layOutWork(const WelcomeOffers& offers) {
    auto* column = new QVBoxLayout;
    column->setSpacing(0);
    const auto addList = [&](const QString& title, const QString& remark, const std::vector<Offer>& list) {
        addHeading(*column, title, remark);
        for (const Offer& offer : list) {
            column->addWidget(adopt(new Tile(offer.title, offer.detail), offer));
        }
    };
    if (!offers.recorded.empty()) {
        addList(tr("Recorded sessions"), tr("Measured on another machine"), offers.recorded);
        column->addSpacing(12);
    }
    addList(tr("Recent work"), offers.recent.empty() ? tr("Your files and runs will appear here") : QString(),
            offers.recent);
    column->addStretch();
    return column;
}

QBoxLayout* WelcomePage::layOutFoot(const std::vector<Offer>& others, bool showsAtEachStart) {
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    for (const Offer& offer : others) {
        QPushButton* link = quietButton(offer.name, offer.title, offer.detail);
        link->setMinimumWidth(1);
        row->addWidget(adopt(link, offer));
    }
    row->addStretch();
    auto* always = new QCheckBox(tr("Show at each start"));
    always->setObjectName("welcome always");
    always->setChecked(showsAtEachStart);
    connect(always, &QCheckBox::toggled, this, &WelcomePage::showAtEachStartChosen);
    row->addWidget(always);
    m_stops.push_back(always);
    return row;
}

void WelcomePage::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        emit closeWanted();
    } else {
        QScrollArea::keyPressEvent(event);
    }
}

} // namespace opscope::views
