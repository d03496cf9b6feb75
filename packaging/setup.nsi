; The setup program for Windows, for the user's own account. setup_program.py writes the CONTENTS that it includes.

Unicode true
!if /FileExists "${NSISDIR}/Stubs/lzma-amd64-unicode" ; Debian's NSIS has it; the one for Windows makes 32-bit programs
  Target amd64-unicode
!endif
SetCompressor lzma
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include "${CONTENTS}"
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define PROGRAM "$INSTDIR\${NAME}.exe"
!define CLASSES "Software\Classes"
!define IN_APPS "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"

Name "${NAME}"
OutFile "${OUTPUT}"
BrandingText "${NAME} ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${IN_APPS}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey FileDescription "${NAME} Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!ifdef ICON
  !define MUI_ICON "${ICON}"
  !define MUI_UNICON "${ICON}"
!endif
!define MUI_DIRECTORYPAGE_TEXT_TOP "${NAME} will be installed for your account only, which needs no administrator. \
  Any earlier version is replaced. Your tables, projects and models stay as they are."
!define MUI_FINISHPAGE_TEXT "${NAME} is in the Start menu. To remove it, go to Apps in Windows' Settings."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "${NAME} will be removed. Your tables, projects and models stay as they are."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse reason
  MessageBox MB_OK|MB_ICONSTOP "${reason}" /SD IDOK
  SetErrorLevel 2
  Abort "${reason}"
!macroend

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "${NAME} is open. Save your work, close it, and press Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Abort "${NAME} is still open, so nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro WaitForPrograms folder
  !insertmacro WaitUntilClosed "${folder}\${NAME}.exe"
  !insertmacro WaitUntilClosed "${folder}\lvqstudio.exe"
!macroend

; Every type gets an entry under "Open with". One of our own also gets the double click, unless another program has it.
!macro AddType ending title is_own
  WriteRegStr HKCU "${CLASSES}\LVQStudio${ending}" "" "${title}"
  WriteRegStr HKCU "${CLASSES}\LVQStudio${ending}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${CLASSES}\LVQStudio${ending}\shell\open\command" "" '"${PROGRAM}" "%1"'
  WriteRegStr HKCU "${CLASSES}\${ending}\OpenWithProgids" "LVQStudio${ending}" ""
  !if ${is_own}
    ReadRegStr $0 HKCU "${CLASSES}\${ending}" ""
    ReadRegStr $1 HKLM "${CLASSES}\${ending}" ""
    ${If} "$0$1" == ""
      WriteRegStr HKCU "${CLASSES}\${ending}" "" "LVQStudio${ending}"
    ${EndIf}
  !endif
!macroend

!macro RemoveType ending title is_own
  DeleteRegKey HKCU "${CLASSES}\LVQStudio${ending}"
  DeleteRegValue HKCU "${CLASSES}\${ending}\OpenWithProgids" "LVQStudio${ending}"
  ReadRegStr $0 HKCU "${CLASSES}\${ending}" ""
  ${If} $0 == "LVQStudio${ending}"
    DeleteRegValue HKCU "${CLASSES}\${ending}" ""
  ${EndIf}
  DeleteRegKey /ifnosubkeys /ifnovalues HKCU "${CLASSES}\${ending}\OpenWithProgids"
  DeleteRegKey /ifnosubkeys /ifnovalues HKCU "${CLASSES}\${ending}"
!macroend

!macro AnnounceTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    !insertmacro Refuse "${NAME} needs Windows 10 or 11, in 64 bits."
  ${EndIf}
FunctionEnd

Section
  Var /GLOBAL earlier
  ReadRegStr $earlier HKCU "${IN_APPS}" InstallLocation
  ${If} $earlier != $INSTDIR
    ${If} ${FileExists} "$INSTDIR\uninstall.exe"
    ${OrIf} ${FileExists} "$INSTDIR\_internal\base_library.zip"
      !insertmacro Refuse "$INSTDIR already holds a program. Run Setup again, and choose another folder."
    ${EndIf}
  ${EndIf}
  CreateDirectory $INSTDIR
  ClearErrors
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Refuse "Your account may not write in $INSTDIR. Run Setup again, and choose another folder."
  ${EndIf}
  Delete $0

  ; Only the earlier version's own uninstaller knows all of its files.
  ${If} $earlier != ""
  ${AndIf} ${FileExists} "$earlier\uninstall.exe"
    !insertmacro WaitForPrograms $earlier
    DetailPrint "Removing the earlier version"
    ClearErrors
    ExecWait '"$earlier\uninstall.exe" /S _?=$earlier' $0 ; with _?= it runs in place, and can be waited for
    ${If} ${Errors}
    ${OrIf} $0 != 0
      !insertmacro Refuse "The earlier version could not be removed. Remove it under Apps, and run Setup again."
    ${EndIf}
    Delete "$earlier\uninstall.exe"
    RMDir $earlier
  ${EndIf}

  ; The uninstaller comes first, so that an installation that is cut short can be removed.
  SetOutPath $INSTDIR
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${IN_APPS}" DisplayName "${NAME}"
  WriteRegStr HKCU "${IN_APPS}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${IN_APPS}" DisplayIcon "${PROGRAM},0"
  WriteRegStr HKCU "${IN_APPS}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${IN_APPS}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${IN_APPS}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${IN_APPS}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${IN_APPS}" NoModify 1
  WriteRegDWORD HKCU "${IN_APPS}" NoRepair 1

  File /r "${FILES}"
  CreateShortcut /NoWorkingDir "$SMPROGRAMS\${NAME}.lnk" "${PROGRAM}" "" "" 0 SW_SHOWNORMAL "" "${SUMMARY}"
  !insertmacro ForEachType AddType
  !insertmacro AnnounceTypes
SectionEnd

Section Uninstall
  !insertmacro WaitForPrograms $INSTDIR
  !insertmacro ForEachType RemoveType
  !insertmacro AnnounceTypes
  Delete "$SMPROGRAMS\${NAME}.lnk"
  !insertmacro DeleteFiles ; by name, and folders only once they are empty: whatever else is there is the user's
  DeleteRegKey HKCU "${IN_APPS}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
SectionEnd
