#include "views/form/form_row.h"

#include "views/theme/text.h"
#include "views/theme/theme.h"
#include "views/theme/widgets.h"

#include <QAbstractItemView>
#include <QAbstractTextDocumentLayout>
#include <QComboBox>
#include <QDockWidget>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QTextEdit>

#include <algorithm>
#include <limits>

namespace opscope::views {
namespace {

class LabelRow : public FormRow {
public:
    LabelRow(const Field& field, const char* role) : m_text(plainLabel({}, role)) {
        m_text->setWordWrap(true);
        m_text->setAlignment(field.kind == Field::Kind::Fact ? Qt::AlignRight : Qt::AlignLeft);
        arrange(field, m_text);
    }

protected:
    void showValue(bool /*dropsTyping*/) override {
        m_text->setText(field().value);
        m_text->setAccessibleName(field().label.isEmpty() ? QString() : field().label + ": " + field().value);
    }

private:
    QLabel* m_text;
};

class ButtonRow : public FormRow {
public:
    explicit ButtonRow(const Field& field) : m_button(new QPushButton) {
        m_button->setProperty("role", "quiet");
        arrange(field, m_button);
        connect(m_button, &QPushButton::clicked, this, [this] { commit({}); });
    }

protected:
    void showValue(bool /*dropsTyping*/) override { m_button->setText(withoutMnemonics(field().value)); }

private:
    QPushButton* m_button;
};

class ChoiceRow : public FormRow {
public:
    explicit ChoiceRow(const Field& field) : m_box(new QComboBox) {
        arrange(field, m_box);
        m_box->setFocusPolicy(Qt::StrongFocus);
        m_box->installEventFilter(this);
        connect(m_box, &QComboBox::activated, this, [this] { commit(m_box->currentData().toString()); });
    }

protected:
    void showValue(bool /*dropsTyping*/) override {
        if (m_box->view()->isVisible()) {
            return;
        }
        m_box->clear();
        if (!field().placeholder.isEmpty()) {
            m_box->addItem(field().placeholder, QString(""));
        }
        for (const QString& choice : field().choices) {
            m_box->addItem(choice, choice);
        }
        if (m_box->findData(field().value) < 0) {
            m_box->addItem(field().value, field().value);
        }
        m_box->setCurrentIndex(m_box->findData(field().value));
    }

private:
    QComboBox* m_box;
};

class SliderRow : public FormRow {
public:
    explicit SliderRow(const Field& field) : m_slider(new QSlider(Qt::Horizontal)), m_value(plainLabel({}, "fact")) {
        constexpr int kValueWidth = 62;
        arrange(field, m_slider);
        m_value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        m_value->setMinimumWidth(kValueWidth);
        layout()->addWidget(m_value);
        m_slider->setPageStep(2);
        m_slider->setFocusPolicy(Qt::StrongFocus);
        m_slider->installEventFilter(this);
        connect(m_slider, &QSlider::valueChanged, this, [this](int stop) { commit(this->field().choices.at(stop)); });
    }

protected:
    void showValue(bool /*dropsTyping*/) override {
        const QSignalBlocker blocker(m_slider);
        m_slider->setRange(0, static_cast<int>(field().choices.size()) - 1);
        m_slider->setValue(static_cast<int>(field().choices.indexOf(field().value)));
        m_slider->setAccessibleDescription(field().value);
        m_value->setText(field().value);
    }

private:
    QSlider* m_slider;
    QLabel* m_value;
};

/// Text is applied when the user leaves it. Refused text stays, marked, so that it can be mended.
class TypedRow : public FormRow {
public:
    void finishTyping() override {
        if (!isEdited() || m_isCommitting) {
            return;
        }
        m_isCommitting = true;
        const bool isAccepted = commit(text());
        m_isCommitting = false;
        showValue(isAccepted);
        if (!isAccepted) {
            focusProxy()->setStyleSheet("border-color: " + colours().danger.name());
            bringIntoSight();
        }
    }

protected:
    virtual QString text() const = 0;
    virtual void setText(const QString& text, const QString& placeholder) = 0;

    void showValue(bool dropsTyping) override {
        if (isEdited() && !dropsTyping) {
            return;
        }
        setText(field().value, field().placeholder);
        m_shown = text();
        if (!focusProxy()->styleSheet().isEmpty()) {
            focusProxy()->setStyleSheet({});
        }
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::FocusOut) {
            const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
            if (reason != Qt::ActiveWindowFocusReason && reason != Qt::PopupFocusReason) {
                finishTyping();
            }
        } else if (event->type() == QEvent::ShortcutOverride) {
            // With nothing typed, undo and redo belong to the document.
            const auto* key = static_cast<QKeyEvent*>(event);
            return !isEdited() && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo));
        } else if (event->type() == QEvent::KeyPress) {
            return handleKey(static_cast<QKeyEvent*>(event)->key());
        } else if (event->type() == QEvent::KeyRelease && field().tryOut) {
            field().tryOut(isEdited() ? std::optional(text()) : std::nullopt);
        }
        return false;
    }

private:
    bool isEdited() const { return text() != m_shown; }

    /// Refused text holds up every command, so it must not lie behind another tab.
    void bringIntoSight() const {
        for (QWidget* outer = parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
            if (auto* dock = qobject_cast<QDockWidget*>(outer)) {
                dock->show();
                dock->raise();
            }
        }
    }

    bool handleKey(int key) {
        if (key == Qt::Key_Escape) {
            showValue(true);
            return true;
        }
        if ((key == Qt::Key_Return || key == Qt::Key_Enter) && field().kind != Field::Kind::Prose) {
            finishTyping();
            return true;
        }
        return false;
    }

    QString m_shown;
    bool m_isCommitting = false;
};

class LineRow : public TypedRow {
public:
    explicit LineRow(const Field& field) : m_editor(new QLineEdit) {
        arrange(field, m_editor);
        m_editor->setMaxLength(std::numeric_limits<int>::max());
        m_editor->installEventFilter(this);
    }

    void selectText() override { m_editor->selectAll(); }

protected:
    QString text() const override { return m_editor->text(); }
    void setText(const QString& text, const QString& placeholder) override {
        m_editor->setPlaceholderText(placeholder);
        if (text != m_editor->text()) {
            m_editor->setText(text);
            m_editor->setCursorPosition(0);
        }
    }

private:
    QLineEdit* m_editor;
};

class BlockRow : public TypedRow {
public:
    explicit BlockRow(const Field& field) : m_editor(new QTextEdit) {
        arrange(field, m_editor, QBoxLayout::TopToBottom);
        if (field.kind == Field::Kind::Code) {
            m_editor->setFont(codeFont(12));
        }
        m_editor->setAcceptRichText(false);
        m_editor->setTabChangesFocus(true);
        m_editor->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        m_editor->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        m_editor->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        m_editor->installEventFilter(this);
        connect(m_editor->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
                &BlockRow::fitText);
        fitText({});
    }

    void selectText() override { m_editor->selectAll(); }

protected:
    QString text() const override { return m_editor->toPlainText(); }
    void setText(const QString& text, const QString& placeholder) override {
        m_editor->setPlaceholderText(placeholder);
        if (text != m_editor->toPlainText()) {
            m_editor->setPlainText(text);
        }
    }

private:
    void fitText(QSizeF size) {
        constexpr int kLowest = 23;
        constexpr int kHighest = 200;
        constexpr int kFrame = 4;
        m_editor->setFixedHeight(std::clamp(qCeil(size.height()), kLowest, kHighest) + kFrame);
    }

    QTextEdit* m_editor;
};

} // namespace

FormRow* FormRow::make(const Field& field) {
    switch (field.kind) {
    case Field::Kind::Title:
        return new LabelRow(field, "title");
    case Field::Kind::Heading:
        return new LabelRow(field, "heading");
    case Field::Kind::Note:
        return new LabelRow(field, "muted");
    case Field::Kind::Problem:
        return new LabelRow(field, "problem");
    case Field::Kind::Fact:
        return new LabelRow(field, "fact");
    case Field::Kind::Line:
        return new LineRow(field);
    case Field::Kind::Choice:
        return new ChoiceRow(field);
    case Field::Kind::Slider:
        return new SliderRow(field);
    case Field::Kind::Button:
        return new ButtonRow(field);
    default:
        return new BlockRow(field);
    }
}

void FormRow::present(const Field& field, bool dropsTyping) {
    m_field = field;
    setToolTip(plainToolTip(field.toolTip));
    if (m_label != nullptr) {
        m_label->setText(field.label);
    }
    showValue(dropsTyping);
}

void FormRow::retire() {
    m_field.commit = nullptr;
    m_field.tryOut = nullptr;
    hide();
    deleteLater();
}

void FormRow::arrange(const Field& field, QWidget* widget, QBoxLayout::Direction direction) {
    constexpr int kLabelWidth = 88;
    auto* box = new QBoxLayout(direction, this);
    box->setContentsMargins(0, 0, 0, 0);
    box->setSpacing(4);
    if (!field.label.isEmpty()) {
        m_label = plainLabel(field.label, "muted");
        if (direction == QBoxLayout::LeftToRight) {
            m_label->setFixedWidth(field.kind == Field::Kind::Slider ? kLabelWidth * 2 / 3 : kLabelWidth);
        }
        box->addWidget(m_label, 0, field.kind == Field::Kind::Fact ? Qt::AlignTop : Qt::Alignment());
    }
    // Long text must not widen the panel.
    QSizePolicy policy = widget->sizePolicy();
    policy.setHorizontalPolicy(QSizePolicy::Ignored);
    widget->setSizePolicy(policy);
    widget->setObjectName(field.key);
    widget->setAccessibleName(field.label);
    box->addWidget(widget, 1);
    setFocusProxy(widget);
}

bool FormRow::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Wheel) {
        event->ignore();
    }
    return event->type() == QEvent::Wheel;
}

bool FormRow::commit(const QString& text) const {
    const auto apply = m_field.commit; // It replaces m_field while it runs.
    return !apply || apply(text);
}

} // namespace opscope::views
