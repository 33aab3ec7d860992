' Each function here hands its arguments to the pivot-predict add-in, and does nothing else.
' A formula that called the add-in directly would store its path, which differs on the next PC.
Option Explicit

' Asked first, because Application.Run would look for a closed add-in in the current folder.
Private Function AddInIsOpen() As Boolean
    On Error GoTo NotOpen
    AddInIsOpen = Len(Workbooks("$addin").Name) > 0
NotOpen:
End Function

Private Function WithoutAddIn(ByVal functionName As String) As Variant
    If functionName = "$why" Then
        WithoutAddIn = "The pivot-predict add-in is not loaded. Close Excel, and run pivot-predict-setup.exe or: pivot-predict install excel"
    Else
        WithoutAddIn = CVErr(xlErrName)
    End If
End Function
$functions
