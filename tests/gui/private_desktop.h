#pragma once

#include "engine/platform/files.h"

#include <QCoreApplication>

#include <iostream>

namespace opscope {

/// Keeps windows and their workers off the display and out of the folders of whoever runs this program. Make it before
/// the QApplication.
class PrivateDesktop {
public:
    PrivateDesktop() {
        for (const char* variable : {"XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"}) {
            qputenv(variable, m_home.path().c_str());
        }
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& text) {
            if (!text.startsWith("This plugin does not support")) {
                std::cerr << text.toStdString() << '\n';
            }
        });
        QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    }

private:
    TemporaryFolder m_home;
};

} // namespace opscope
