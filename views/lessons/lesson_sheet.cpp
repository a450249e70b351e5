#include "views/lessons/lesson_sheet.h"

#include "engine/lessons/words.h"
#include "views/lessons/prose.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QPushButton>

namespace opscope::views {
namespace {

QString plain(const std::string& markdown) {
    return toQt(lessons::plainText(markdown));
}

/// The style sheet's roles have fixed sizes, and these follow the lesson's.
QLabel* wrappedLabel(const QString& text, int pixels, const QColor& colour, const QString& style = {}) {
    QLabel* label = plainLabel(text);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setStyleSheet(QString("QLabel { font-size: %1px; color: %2; %3 }").arg(pixels).arg(colour.name(), style));
    return label;
}

QString boxStyle(const QColor& fill, int pixels) {
    return QString("background: %1; border-radius: 6px; padding: %2px;").arg(fill.name()).arg(pixels * 2 / 3);
}

/// A button whose text wraps.
class WideButton : public QPushButton {
public:
    WideButton(const QString& text, int pixels, const QColor& colour) {
        QLabel* label = wrappedLabel(text, pixels, colour);
        label->setAttribute(Qt::WA_TransparentForMouseEvents);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(pixels, pixels * 2 / 3, pixels, pixels * 2 / 3);
        row->addWidget(label);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        setAccessibleName(text);
        setCursor(Qt::PointingHandCursor);
        setAutoDefault(true);
    }

    QSize sizeHint() const override { return layout()->sizeHint(); }
    QSize minimumSizeHint() const override { return layout()->minimumSize(); }
};

QPushButton* smallButton(const QString& name, const QString& text, const QString& toolTip, int pixels) {
    QPushButton* button = quietButton(name, text, toolTip);
    button->setStyleSheet(QString("QPushButton { font-size: %1px; }").arg(pixels));
    return button;
}

} // namespace

LessonSheet::LessonSheet(const LessonState& state, int pixels) : m_pixels(pixels), m_column(new QVBoxLayout(this)) {
    m_column->setContentsMargins(pixels, pixels / 3, pixels, pixels);
    m_column->setSpacing(pixels / 2);
    add(wrappedLabel(toQt(state.lesson.title), pixels * 7 / 5, colours().text, "font-weight: 600;"), "lesson title");
    if (state.page) {
        addVerdict(state, *state.page);
        addExplanation(state, *state.page);
    } else {
        addQuestion(state);
    }
    m_column->addStretch();
}

void LessonSheet::addQuestion(const LessonState& state) {
    const int small = m_pixels * 12 / 13;
    const bool isOpen = state.activity.isEmpty();
    Prose* question = addProse(state.lesson.introduction.text);
    question->setObjectName("lesson question");
    question->stressLastParagraph();
    addHeading(isOpen ? tr("Predict, and it runs") : tr("Your prediction"));
    for (std::size_t index = 0; index < state.lesson.choices.size(); ++index) {
        const bool isChosen = !isOpen && state.prediction == index;
        auto* button = new WideButton(plain(state.lesson.choices[index].text), m_pixels,
                                      isOpen || isChosen ? colours().text : colours().disabled);
        if (isChosen) {
            button->setStyleSheet(QString("QPushButton { background: %1; border-color: %2; }")
                                      .arg(colours().tint.name(), colours().accent.name()));
        }
        button->setEnabled(isOpen);
        connect(button, &QPushButton::clicked, this, [this, index] { emit predicted(static_cast<int>(index)); });
        add(button, QString("choice %1").arg(index + 1));
    }
    if (!isOpen) {
        return;
    }
    QPushButton* skip = smallButton("run lesson", tr("Run without a prediction"), {}, small);
    connect(skip, &QPushButton::clicked, this, [this] { emit predicted(-1); });
    m_column->addWidget(skip, 0, Qt::AlignLeft);
    m_live = new QCheckBox;
    m_live->setToolTip(tr("Each round starts a new Python, so this can add a minute or two."));
    m_live->setStyleSheet(QString("QCheckBox { font-size: %1px; margin-left: 8px; }").arg(small));
    m_live->setChecked(state.addsFrameworks);
    connect(m_live, &QCheckBox::toggled, this, &LessonSheet::frameworksChosen);
    add(m_live, "live frameworks");
    offerFramework(state.framework);
}

void LessonSheet::offerFramework(const QString& title) {
    if (m_live != nullptr) {
        m_live->setText(tr("Measure %1 live (slower)").arg(title));
        m_live->setVisible(!title.isEmpty());
    }
}

void LessonSheet::addVerdict(const LessonState& state, const LessonPage& page) {
    const std::vector<LessonStatement>& choices = state.lesson.choices;
    const int small = m_pixels * 12 / 13;
    add(wrappedLabel(toQt(state.lesson.question), m_pixels, colours().muted));
    const QString text = page.answer ? plain(choices[*page.answer].text) : tr("This run cannot tell.");
    QString remark;
    if (state.prediction && page.answer) {
        remark = state.prediction == page.answer ? tr("✓ As you predicted.")
                                                 : tr("You predicted: %1").arg(plain(choices[*state.prediction].text));
    }
    auto* box = new QFrame;
    box->setStyleSheet(QString("#verdict { background: %1; border-radius: 6px; }").arg(colours().tint.name()));
    auto* lines = new QVBoxLayout(box);
    lines->setContentsMargins(QMargins() + (m_pixels * 2 / 3));
    lines->setSpacing(m_pixels / 5);
    lines->addWidget(wrappedLabel(text, m_pixels, colours().text, "font-weight: 600;"));
    if (!remark.isEmpty()) {
        lines->addWidget(wrappedLabel(remark, small, colours().text));
    }
    add(box, "verdict");
    QStringList notes;
    for (const std::string& note : page.notes) {
        notes += toQt(note);
    }
    if (!notes.isEmpty()) {
        add(wrappedLabel(notes.join("\n"), m_pixels * 11 / 13, colours().warning,
                         boxStyle(colours().warningTint, small)),
            "lesson notes");
    }
}

void LessonSheet::addExplanation(const LessonState& state, const LessonPage& page) {
    const int small = m_pixels * 12 / 13;
    m_column->addSpacing(m_pixels / 4);
    m_linked.push_back(addProse(page.explanation));
    m_linked.back()->setObjectName("lesson explanation");
    if (!page.tryThis.empty()) {
        addHeading(tr("Try this"));
        m_linked.push_back(addProse(page.tryThis));
        m_linked.back()->setObjectName("lesson try");
    }
    bool hasHeading = false;
    for (const CheckedClaim& claim : page.claims) {
        if (claim.status != ClaimStatus::Unchecked) {
            if (!std::exchange(hasHeading, true)) {
                addHeading(tr("Checked against this run's counts"));
            }
            const bool holds = claim.status == ClaimStatus::Holds;
            add(wrappedLabel((holds ? tr("✓ %1") : tr("✗ This did not hold: %1")).arg(plain(claim.text)), small,
                             holds ? colours().muted : colours().danger),
                "claim");
        }
    }
    m_column->addSpacing(m_pixels / 2);
    if (!state.nextTitle.isEmpty()) {
        auto* next = new WideButton(tr("Next: %1").arg(state.nextTitle), m_pixels, colours().accent);
        connect(next, &QPushButton::clicked, this, &LessonSheet::nextWanted);
        add(next, "go on");
    }
    QPushButton* again = smallButton("lesson again", tr("Back to the question"), {}, small);
    again->setEnabled(state.activity.isEmpty());
    connect(again, &QPushButton::clicked, this, &LessonSheet::againWanted);
    m_column->addWidget(again, 0, Qt::AlignLeft);
}

Prose* LessonSheet::addProse(const std::string& markdown) {
    auto* prose = new Prose(toQt(markdown), m_pixels);
    prose->setAccessibleName(tr("Text of the lesson"));
    connect(prose, &Prose::linkChosen, this, &LessonSheet::linkChosen);
    add(prose);
    return prose;
}

void LessonSheet::addHeading(const QString& text) {
    add(wrappedLabel(text.toUpper(), m_pixels * 10 / 13, colours().muted,
                     QString("font-weight: 600; border-top: 1px solid %1; padding-top: %2px; qproperty-indent: 0;")
                         .arg(colours().faint.name())
                         .arg(m_pixels * 2 / 3)));
}

QWidget* LessonSheet::add(QWidget* widget, const QString& name) {
    if (!name.isEmpty()) {
        widget->setObjectName(name);
    }
    m_column->addWidget(widget);
    return widget;
}

QStringList LessonSheet::links() const {
    QStringList addresses;
    for (const Prose* prose : m_linked) {
        addresses += prose->links();
    }
    return addresses;
}

QPoint LessonSheet::markLink(int index) {
    QPoint place;
    for (Prose* prose : m_linked) {
        if (const QRect mark = prose->markLink(index); mark.isValid()) {
            place = prose->mapTo(this, mark.center());
        }
        index -= static_cast<int>(prose->links().size());
    }
    return place;
}

int LessonSheet::endOfTry() const {
    return m_linked.size() > 1 ? m_linked.back()->geometry().bottom() : 0;
}

} // namespace opscope::views
