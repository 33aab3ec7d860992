; The Windows installer: for one user, with no administrator and no network.
; installer.py defines STAGE, OUT, VERSION and COMPRESSOR.
Target amd64-unicode
SetCompressor ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true

!define NAME "pivot-predict"
; The only folder that is ever deleted whole, so its name is one that no user's folder has.
!define RUNTIME "$INSTDIR\pivot-runtime"
!define MENU "$SMPROGRAMS\${NAME}"
!define ADDIN "$APPDATA\Microsoft\Excel\XLSTART\${NAME}.xlam"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define LOG "$TEMP\${NAME}-setup.log"
; Exit statuses, after NSIS's own 1 (cancelled) and 2 (files could not be written).
!define IN_USE 3
!define NOT_WORKING 4
!define EXCEL_OPEN "Excel is open. Save your work, close every Excel window, and try again."
!define PYTHON_BUSY "${NAME} is in use. Close Excel, LibreOffice and any ${NAME} window, and try again."
!define BY_HAND "If LibreOffice still lists ${NAME} under Tools > Extensions, remove it there."

Name "${NAME}"
Caption "${NAME} ${VERSION}"
BrandingText "${NAME} ${VERSION}"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"
AllowSkipFiles off
ShowInstDetails show
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey FileDescription "${NAME} setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!include LogicLib.nsh
!include MUI2.nsh
!include "${STAGE}/templates.nsh"

Var Outcome

!define MUI_PAGE_HEADER_TEXT "Add the PIVOT_ functions to Excel and LibreOffice"
!define MUI_PAGE_HEADER_SUBTEXT "For you alone. It needs no administrator, network or Python."
!define MUI_DIRECTORYPAGE_TEXT_TOP "Close Excel and LibreOffice, then click Install.$\n$\nAn earlier version in this folder is replaced. Your workbooks are left alone."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "${NAME} ${VERSION} is installed"
!define MUI_FINISHPAGE_TEXT "$Outcome"
!define MUI_FINISHPAGE_TEXT_LARGE
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Check my installation"
!define MUI_FINISHPAGE_RUN_FUNCTION Check
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "The PIVOT_ functions and the templates will be removed. Your workbooks are left alone."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; The log is all that a silent run has to speak with.
!macro Log words
    FileOpen $R9 "${LOG}" a
    FileSeek $R9 0 END
    FileWrite $R9 "${words}$\r$\n"
    FileClose $R9
!macroend

; Windows lets nobody write to a program that is running, or to a file that Excel has open.
!macro IfHeld path words
    ${If} ${FileExists} "${path}"
        FileOpen $1 "${path}" a
        ${If} $1 == ""
            StrCpy $0 "${words}"
        ${Else}
            FileClose $1
        ${EndIf}
    ${EndIf}
!macroend

!macro WaitUntilFree
    Delete "${LOG}"
    ${Do}
        StrCpy $0 ""
        !insertmacro IfHeld "${RUNTIME}\python.exe" "${PYTHON_BUSY}"
        !insertmacro IfHeld "${RUNTIME}\pythonw.exe" "${PYTHON_BUSY}"
        !insertmacro IfHeld "${ADDIN}" "${EXCEL_OPEN}"
        FindWindow $1 "XLMAIN"
        ${If} $1 != 0
            StrCpy $0 "${EXCEL_OPEN}"
        ${EndIf}
        ${If} $0 == ""
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$0" /SD IDCANCEL IDRETRY`
            !insertmacro Log "$0 Nothing was changed."
            SetErrorLevel ${IN_USE}
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro Step action
    nsExec::ExecToLog '"${RUNTIME}\python.exe" "${RUNTIME}\steps.py" ${action} "${LOG}"'
    Pop $0
!macroend

Section
    !insertmacro WaitUntilFree
    DetailPrint "Copying files"
    SetDetailsPrint none
    ; The earlier version is set aside, not written over: none of its files may linger, and it
    ; comes back if the disk fills.
    RMDir /r "${RUNTIME}.old"
    ${If} ${FileExists} "${RUNTIME}\*"
        ClearErrors
        Rename "${RUNTIME}" "${RUNTIME}.old"
        ${If} ${Errors}
            !insertmacro Log "${PYTHON_BUSY} Nothing was changed."
            MessageBox MB_ICONSTOP "${PYTHON_BUSY}" /SD IDOK
            SetErrorLevel ${IN_USE}
            Quit
        ${EndIf}
    ${EndIf}
    SetOutPath "$INSTDIR\Templates"
    File "${STAGE}/Templates/*"
    SetOutPath "${RUNTIME}"
    File /r "${STAGE}/runtime/*"
    SetOutPath "$INSTDIR"
    FileOpen $0 "$INSTDIR\${NAME}.cmd" w
    FileWrite $0 '@"%~dp0pivot-runtime\python.exe" -m pivot_predict %*$\r$\n'
    FileClose $0
    WriteUninstaller "$INSTDIR\uninstall.exe"
    RMDir /r "${RUNTIME}.old"

    CreateDirectory "${MENU}"
    Delete "${MENU}\*.lnk"
    SetOutPath "$DOCUMENTS" ; where the shortcuts start
    !insertmacro AddTemplatesToMenu
    CreateShortcut "${MENU}\All templates.lnk" "$INSTDIR\Templates"
    CreateShortcut "${MENU}\Check my installation.lnk" "${RUNTIME}\python.exe" '"${RUNTIME}\steps.py" check'
    CreateShortcut "${MENU}\${NAME} command line.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%" && ${NAME} --help'
    SetOutPath "$INSTDIR"

    WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0

    SetDetailsPrint both
    DetailPrint "Adding the functions"
    !insertmacro Step install
    ${If} $0 == 0
        StrCpy $Outcome "Start Excel or LibreOffice, and type =PIVOT_VERSION() in a cell.$\n$\nThe templates are in the Start menu, under ${NAME}."
        Return
    ${ElseIf} $0 == "error"
        StrCpy $Outcome "The functions will not work yet: Windows did not let the installed Python start. Application control or antivirus software is the likely cause. Ask IT to allow ${RUNTIME}, then run this installer again."
    ${Else}
        StrCpy $Outcome "The functions may not work yet. The cause and its fix are in ${LOG}.$\n$\nThe templates in the Start menu work meanwhile."
    ${EndIf}
    !insertmacro Log "$Outcome"
    SetErrorLevel ${NOT_WORKING}
    ${IfNot} ${Silent}
        ExecShell open "${LOG}"
    ${EndIf}
SectionEnd

Function .onInstFailed
    !insertmacro Log "The files could not be written to $INSTDIR. Is the disk full?"
    SetOutPath "$TEMP"
    RMDir /r "${RUNTIME}"
    Rename "${RUNTIME}.old" "${RUNTIME}"
FunctionEnd

Function Check
    ExecShell open "${MENU}\Check my installation.lnk"
FunctionEnd

Section Uninstall
    !insertmacro WaitUntilFree
    !insertmacro Step uninstall
    ${If} $0 != 0
        !insertmacro Log "${BY_HAND}"
        MessageBox MB_ICONINFORMATION "${BY_HAND}" /SD IDOK
    ${EndIf}
    Delete "${ADDIN}" ; even if Python no longer runs
    RMDir /r "${RUNTIME}"
    !insertmacro DeleteTemplates
    Delete "$INSTDIR\${NAME}.cmd"
    Delete "$INSTDIR\uninstall.exe"
    Delete "${MENU}\*.lnk"
    DeleteRegKey HKCU "${LISTING}"
    ; Each of these stays if it holds anything of the user's.
    RMDir "${MENU}"
    RMDir "$INSTDIR\Templates"
    RMDir "$INSTDIR"
SectionEnd
