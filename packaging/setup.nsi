; The Windows installer: for one user, with no administrator and no network.
; installer.py defines STAGE, OUT, VERSION and COMPRESSOR.
Target amd64-unicode
SetCompressor ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true

!define NAME "pivot-predict"
; The folder chosen may hold others' files, so what we overwrite or delete bears our name.
!define RUNTIME "$INSTDIR\pivot-runtime"
!define UNINSTALLER "$INSTDIR\uninstall-${NAME}.exe"
!define TEMPLATES "$INSTDIR\Templates"
!define MENU "$SMPROGRAMS\${NAME}"
!define ADDIN "$APPDATA\Microsoft\Excel\XLSTART\${NAME}.xlam"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define LOG "$TEMP\${NAME}-setup.log"
; Exit statuses, after NSIS's own 1 (cancelled) and 2 (files could not be written).
!define IN_USE 3
!define NOT_WORKING 4
!define NO_USER 5
!define AS_SYSTEM "${NAME} installs for one user, and this is a system account. Run it as the user."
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

!include FileFunc.nsh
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

!macro Refuse words status
    !insertmacro Log "${words} Nothing was changed."
    MessageBox MB_ICONSTOP "${words}" /SD IDOK
    SetErrorLevel ${status}
    Quit
!macroend

; A runtime holds the originals of its templates. A copy with another date has been edited.
!macro DeleteUneditedTemplates runtime
    FindFirst $0 $1 "${runtime}\templates\*.xlt?"
    ${DoWhile} $1 != ""
        GetFileTime "${runtime}\templates\$1" $2 $3
        GetFileTime "${TEMPLATES}\$1" $4 $5
        ${If} "$2 $3" == "$4 $5"
            Delete "${TEMPLATES}\$1"
        ${EndIf}
        FindNext $0 $1
    ${Loop}
    FindClose $0
!macroend

; A file that is in a template's way is the user's, and is kept under another name.
!macro CopyTemplates
    CreateDirectory "${TEMPLATES}"
    FindFirst $0 $1 "${RUNTIME}\templates\*.xlt?"
    ${DoWhile} $1 != ""
        ${If} ${FileExists} "${TEMPLATES}\$1"
            StrCpy $2 1
            ${DoWhile} ${FileExists} "${TEMPLATES}\yours-$2-$1"
                IntOp $2 $2 + 1
            ${Loop}
            Rename "${TEMPLATES}\$1" "${TEMPLATES}\yours-$2-$1"
        ${EndIf}
        ${IfNot} ${FileExists} "${TEMPLATES}\$1"
            CopyFiles /SILENT "${RUNTIME}\templates\$1" "${TEMPLATES}"
        ${EndIf}
        FindNext $0 $1
    ${Loop}
    FindClose $0
!macroend

!macro Step action
    nsExec::ExecToLog '"${RUNTIME}\python.exe" "${RUNTIME}\steps.py" ${action} "${LOG}"'
    Pop $0
!macroend

Section
    !insertmacro WaitUntilFree
    ; Deployment tools run as SYSTEM unless told otherwise, and no user would get the functions.
    ReadEnvStr $0 APPDATA
    StrLen $1 "$WINDIR\"
    StrCpy $0 $0 $1
    ${If} $0 == "$WINDIR\"
        !insertmacro Refuse "${AS_SYSTEM}" ${NO_USER}
    ${EndIf}
    DetailPrint "Copying files"
    SetDetailsPrint none
    ; The earlier version is set aside, not written over: none of its files may linger, and it
    ; comes back if the disk fills.
    RMDir /r "${RUNTIME}.old"
    ${If} ${FileExists} "${RUNTIME}\*"
        ClearErrors
        Rename "${RUNTIME}" "${RUNTIME}.old"
        ${If} ${Errors}
            !insertmacro Refuse "${PYTHON_BUSY}" ${IN_USE}
        ${EndIf}
    ${EndIf}
    SetOutPath "${RUNTIME}"
    File /r "${STAGE}/runtime/*"
    SetOutPath "$INSTDIR"
    FileOpen $0 "$INSTDIR\${NAME}.cmd" w
    FileWrite $0 '@"%~dp0pivot-runtime\python.exe" -m pivot_predict %*$\r$\n'
    FileClose $0
    WriteUninstaller "${UNINSTALLER}"
    !insertmacro DeleteUneditedTemplates "${RUNTIME}.old"
    !insertmacro CopyTemplates
    RMDir /r "${RUNTIME}.old"

    CreateDirectory "${MENU}"
    Delete "${MENU}\*.lnk"
    SetOutPath "$DOCUMENTS" ; where the shortcuts start
    !insertmacro AddTemplatesToMenu
    CreateShortcut "${MENU}\All templates.lnk" "${TEMPLATES}"
    CreateShortcut "${MENU}\Check my installation.lnk" "${RUNTIME}\python.exe" '"${RUNTIME}\steps.py" check'
    CreateShortcut "${MENU}\${NAME} command line.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%" && ${NAME} --help'
    SetOutPath "$INSTDIR"

    WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"${UNINSTALLER}"'
    ; Without _?= it hands over to a copy of itself, and gives status 0 at once.
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"${UNINSTALLER}" /S _?=$INSTDIR'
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
    !insertmacro Log "The files could not be written to $INSTDIR. Is the disk full, or the folder closed to this user?"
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
        SetErrorLevel ${NOT_WORKING}
    ${EndIf}
    Delete "${ADDIN}" ; even if Python no longer runs
    SetOutPath "$TEMP" ; a folder in use cannot be removed
    !insertmacro DeleteUneditedTemplates "${RUNTIME}"
    RMDir /r "${RUNTIME}"
    RMDir /r "${RUNTIME}.old"
    Delete "$INSTDIR\${NAME}.cmd"
    Delete "${UNINSTALLER}"
    Delete "${MENU}\*.lnk"
    DeleteRegKey HKCU "${LISTING}"
    ; Each of these stays if it holds anything of the user's.
    RMDir "${MENU}"
    RMDir "${TEMPLATES}"
    RMDir "$INSTDIR"
    ; Started with _?=, it runs in place and cannot delete itself. Without, it runs from a copy.
    ${If} ${FileExists} "${UNINSTALLER}"
        Exec '"${UNINSTALLER}" /S /LAST'
    ${EndIf}
SectionEnd

Function un.onInit
    ClearErrors
    ${GetOptions} $CMDLINE "/LAST" $0
    ${IfNot} ${Errors}
        ${For} $0 1 100
            Delete "${UNINSTALLER}"
            ${IfNotThen} ${FileExists} "${UNINSTALLER}" ${|} ${Break} ${|}
            Sleep 100
        ${Next}
        RMDir "$INSTDIR"
        Quit
    ${EndIf}
FunctionEnd
