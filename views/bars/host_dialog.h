#pragma once

#include "engine/remote/hosts.h"

#include <QDialog>

class QLabel;
class QLineEdit;

namespace opscope::views {

/// Asks how to reach a host. It is accepted only once the host has been checked and remembered.
class HostDialog : public QDialog {
    Q_OBJECT

public:
    HostDialog(const RemoteHost& start, QWidget* parent);

    RemoteHost host() const;
    void accept() override;

private:
    QLineEdit* m_name;
    QLineEdit* m_launcher;
    QLineEdit* m_python;
    QLabel* m_problem;
};

} // namespace opscope::views
