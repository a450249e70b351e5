#include "app/window/recovery.h"

#include "app/window/draft_file.h"
#include "app/window/workspace.h"
#include "engine/errors.h"
#include "views/theme/text.h"

#include <QLocale>
#include <QTimer>

#include <utility>

namespace opscope {
namespace {

constexpr int kDraftDelayMs = 1000;

} // namespace

Recovery::Recovery(Workspace& workspace) : m_workspace(workspace), m_timer(new QTimer(this)) {
    m_timer->setSingleShot(true);
    m_timer->setInterval(kDraftDelayMs);
    connect(m_timer, &QTimer::timeout, this, &Recovery::writeDraft);
}

Recovery::~Recovery() = default;

void Recovery::noteChange() {
    if (!m_workspace.hasEdits()) {
        dropDraft();
    } else if (!m_timer->isActive()) {
        m_timer->start();
    }
}

void Recovery::retire() {
    dropDraft();
    m_timer->disconnect(this);
}

void Recovery::dropDraft() {
    m_timer->stop();
    if (m_own) {
        m_own->remove();
        m_own.reset();
    }
}

void Recovery::writeDraft() {
    try {
        if (!m_own) {
            m_own = DraftFile::create();
        }
        m_own->write(m_workspace.draft());
    } catch (const Error& error) {
        if (!std::exchange(m_hasToldFailure, true)) {
            emit failed(tr("Unsaved edits would not survive a crash: %1").arg(views::toQt(error.what())));
        }
    }
}

void Recovery::offerNext() {
    m_offered = DraftFile::claimAbandoned();
    try {
        emit offered(m_offered ? tr("“%1”, last changed %2")
                                     .arg(m_offered->read().title.simplified().left(80),
                                          QLocale().toString(m_offered->lastWritten(), "d MMM, HH:mm"))
                               : QString());
    } catch (const Error&) {
        putOfferOff();
    }
}

void Recovery::restoreOfferedIn(Recovery& target) {
    try {
        target.m_workspace.restore(m_offered->read());
        // The file changes hands, so that there is no moment without a draft.
        target.m_own = std::move(m_offered);
    } catch (const Error& error) {
        emit failed(tr("Cannot restore the edits: %1").arg(views::toQt(error.what())));
    }
    offerNext();
}

void Recovery::discardOffered() {
    m_offered->remove();
    offerNext();
}

void Recovery::putOfferOff() {
    m_offered.reset();
    emit offered({});
}

} // namespace opscope
