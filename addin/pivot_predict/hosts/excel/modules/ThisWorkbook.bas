' Gives the function wizard its help. MacroOptions may fail with "Cannot edit a macro on a hidden
' workbook", so it is tried again with the add-in in view, and last when a workbook is activated.
Option Explicit

Private WithEvents host As Application

Private Sub Workbook_Open()
    If Not HelpOffered() Then Set host = Application
End Sub

Private Sub host_WorkbookActivate(ByVal Wb As Workbook)
    Set host = Nothing ' first, since showing the add-in raises this event
    HelpOffered
End Sub

Private Function HelpOffered() As Boolean
    On Error Resume Next
    HelpOffered = Described()
    If Not HelpOffered Then
        ThisWorkbook.IsAddin = False
        HelpOffered = Described()
        ThisWorkbook.IsAddin = True
    End If
    ThisWorkbook.Saved = True
End Function

Private Function Described() As Boolean
    On Error GoTo Refused
    DescribeFunctions
    Described = True
Refused:
End Function

Private Sub Describe(ByVal functionName As String, ByVal help As String, Optional ByRef arguments As Variant)
    Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!" & functionName, Description:=help, Category:="pivot-predict", ArgumentDescriptions:=arguments
End Sub

Private Sub DescribeFunctions()
    Dim arguments() As String
$descriptions
End Sub
